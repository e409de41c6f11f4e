import numpy as np
from week14 import q_update

from autograder import mistake


def counts(sequences, n_states, smoothing):
    moves = np.full((n_states, n_states), float(smoothing))
    for sequence in sequences:
        np.add.at(moves, (sequence[:-1], sequence[1:]), 1)
    return np.bincount([s[0] for s in sequences], minlength=n_states) + smoothing, moves


def shares(table):
    table = np.where(table.any(axis=-1, keepdims=True), table, 1)
    return table / table.sum(axis=-1, keepdims=True)


@mistake("fit_markov", "You count a move from the end of one sequence to the start of the next.")
def sequences_joined(sequences, n_states, smoothing):
    moves = counts([np.concatenate(sequences)], n_states, smoothing)[1]
    return shares(counts(sequences, n_states, smoothing)[0]), shares(moves)


@mistake(
    "fit_markov", "Your columns add up to 1. It is each row, the moves out of a state, that must."
)
def columns_normalised(sequences, n_states, smoothing):
    starts, moves = counts(sequences, n_states, smoothing)
    return shares(starts), shares(moves.T).T


@mistake("fit_markov", "Your initial probabilities are not smoothed. Smooth both tables.")
def initial_not_smoothed(sequences, n_states, smoothing):
    starts, moves = counts(sequences, n_states, smoothing)
    return shares(starts - smoothing), shares(moves)


@mistake("fit_markov", "A state that is never left gives you 0 / 0. Its row should be uniform.")
def unseen_state_is_nan(sequences, n_states, smoothing):
    starts, moves = counts(sequences, n_states, smoothing)
    return shares(starts), moves / moves.sum(axis=1, keepdims=True)


@mistake(
    "fit_markov",
    "A move that repeats within a sequence is counted once: += on an array of indices adds to each "
    "cell only once.",
)
def repeats_counted_once(sequences, n_states, smoothing):
    moves = np.full((n_states, n_states), float(smoothing))
    for sequence in sequences:
        moves[sequence[:-1], sequence[1:]] += 1
    return shares(counts(sequences, n_states, smoothing)[0]), shares(moves)


@mistake(
    "fit_markov",
    "Your initial probabilities count every position. Count only the first state of each sequence.",
)
def initial_from_every_position(sequences, n_states, smoothing):
    starts = np.bincount(np.concatenate(sequences), minlength=n_states) + smoothing
    return shares(starts), shares(counts(sequences, n_states, smoothing)[1])


@mistake("fit_markov", "You count each move backwards. The row is the state that you leave.")
def moves_counted_backwards(sequences, n_states, smoothing):
    starts, moves = counts(sequences, n_states, smoothing)
    return shares(starts), shares(moves.T)


@mistake(
    "fit_markov",
    "You divide column j by the total of row j. Keep the totals as a column, with keepdims=True.",
)
def totals_along_the_wrong_axis(sequences, n_states, smoothing):
    starts, moves = counts(sequences, n_states, smoothing)
    moves[~moves.any(axis=1)] = 1
    return shares(starts), moves / moves.sum(axis=1)


@mistake(
    "fit_markov",
    "You count a move from each sequence's last state to its first: at t = 0, t - 1 wraps round.",
)
def last_leads_to_first(sequences, n_states, smoothing):
    starts, moves = counts([np.append(one, one[0]) for one in sequences], n_states, smoothing)
    return shares(starts), shares(moves)


def factors(sequence, initial, transitions):
    return np.append(initial[sequence[0]], transitions[sequence[:-1], sequence[1:]])


@mistake(
    "markov_log_probability",
    "A long product rounds to 0 before you take its logarithm. Add logarithms instead.",
)
def product_underflows(sequence, initial, transitions):
    return np.log(factors(sequence, initial, transitions).prod())


@mistake("markov_log_probability", "You leave out the probability of the first state.")
def start_left_out(sequence, initial, transitions):
    return np.log(factors(sequence, initial, transitions)[1:]).sum()


@mistake("markov_log_probability", "You read the table backwards. The row is the state you leave.")
def moves_backwards(sequence, initial, transitions):
    return np.log(factors(sequence, initial, transitions.T)).sum()


@mistake(
    "markov_log_probability",
    "A constant inside your logarithm makes an impossible sequence possible. It should give -inf.",
)
def impossible_is_finite(sequence, initial, transitions):
    return np.log(factors(sequence, initial, transitions) + 1e-12).sum()


@mistake(
    "markov_log_probability", "You add the first state's probability itself. Take its log too."
)
def start_not_logged(sequence, initial, transitions):
    return initial[sequence[0]] + np.log(transitions[sequence[:-1], sequence[1:]]).sum()


@mistake(
    "markov_log_probability",
    "You leave out the last move. A sequence of T states has T - 1 of them.",
)
def last_move_left_out(sequence, initial, transitions):
    return np.log(factors(sequence[: max(len(sequence) - 1, 1)], initial, transitions)).sum()


@mistake(
    "markov_log_probability",
    "You skip a probability of 0. A sequence that needs one should give -inf.",
)
def impossible_moves_skipped(sequence, initial, transitions):
    chances = factors(sequence, initial, transitions)
    return np.log(chances[chances > 0]).sum()


@mistake(
    "markov_log_probability", "You add the probabilities and then take the log. Add their logs."
)
def log_of_a_sum(sequence, initial, transitions):
    return np.log(factors(sequence, initial, transitions).sum())


def emitted(emissions, labels):
    return emissions[np.arange(len(labels)), labels]


@mistake("crf_score", "You read the transitions backwards. The row is the earlier label.")
def score_backwards(emissions, transitions, labels):
    return emitted(emissions, labels).sum() + transitions[labels[1:], labels[:-1]].sum()


@mistake(
    "crf_score", "You add a move from the last label to the first: at t = 0, t - 1 wraps round."
)
def score_wraps_round(emissions, transitions, labels):
    return emitted(emissions, labels).sum() + transitions[np.roll(labels, 1), labels].sum()


@mistake("crf_score", "You leave out the first emission. There are T of them, and T - 1 moves.")
def first_emission_left_out(emissions, transitions, labels):
    return emitted(emissions, labels)[1:].sum() + transitions[labels[:-1], labels[1:]].sum()


@mistake("crf_score", "You add the emissions alone. Each of the T - 1 moves has a score too.")
def transitions_left_out(emissions, transitions, labels):
    return emitted(emissions, labels).sum()


@mistake("crf_score", "You leave out the last emission. There are T of them, and T - 1 moves.")
def last_emission_left_out(emissions, transitions, labels):
    return emitted(emissions, labels)[:-1].sum() + transitions[labels[:-1], labels[1:]].sum()


@mistake(
    "crf_score",
    "A label that follows itself gets no transition score from you. It has one, on the diagonal.",
)
def repeats_score_nothing(emissions, transitions, labels):
    moves = transitions[labels[:-1], labels[1:]]
    return emitted(emissions, labels).sum() + moves @ (labels[:-1] != labels[1:])


@mistake(
    "crf_score",
    "You add the emissions of all the labels at each position. Take only the chosen label's.",
)
def every_emission(emissions, transitions, labels):
    return emissions[:, labels].sum() + transitions[labels[:-1], labels[1:]].sum()


def sweep(emissions, transitions, combine):
    """For each position, the combined score of the labellings that end there on each label."""
    rows = [emissions[0]]
    for scores in emissions[1:]:
        rows.append(scores + combine(rows[-1][:, None] + transitions, axis=0))
    return np.array(rows)


@mistake("crf_log_partition", "exp overflows or rounds to 0. Use log-sum-exp at every position.")
def partition_overflows(emissions, transitions):
    def combine(values, axis):
        return np.log(np.exp(values).sum(axis=axis))

    return combine(sweep(emissions, transitions, combine)[-1], 0)


@mistake(
    "crf_log_partition", "You return the best labelling's score. Z adds up all the labellings."
)
def best_score_only(emissions, transitions):
    return sweep(emissions, transitions, np.max)[-1].max()


@mistake(
    "crf_log_partition",
    "You read the transitions backwards. The earlier label is the row, and you sum over it.",
)
def partition_backwards(emissions, transitions):
    return np.logaddexp.reduce(sweep(emissions, transitions.T, np.logaddexp.reduce)[-1])


@mistake("crf_log_partition", "You add the last position's logarithms. They need log-sum-exp too.")
def last_logs_added(emissions, transitions):
    return sweep(emissions, transitions, np.logaddexp.reduce)[-1].sum()


@mistake(
    "crf_log_partition",
    "You count the first position twice. If it gives your starting values, the loop starts at the "
    "second.",
)
def first_emission_twice(emissions, transitions):
    return np.logaddexp.reduce(
        sweep(np.vstack([emissions[:1], emissions]), transitions, np.logaddexp.reduce)[-1]
    )


@mistake(
    "crf_log_partition",
    "You add a transition before the first position. The first values are its emissions alone.",
)
def starts_from_zeros(emissions, transitions):
    return np.logaddexp.reduce(
        sweep(np.vstack([0 * emissions[:1], emissions]), transitions, np.logaddexp.reduce)[-1]
    )


@mistake(
    "crf_log_partition",
    "You end with the largest of the last position's values. They need log-sum-exp too.",
)
def best_last_label(emissions, transitions):
    return sweep(emissions, transitions, np.logaddexp.reduce)[-1].max()


@mistake(
    "crf_log_partition",
    "You leave out the first position's emissions. They are your starting values.",
)
def first_emission_missed(emissions, transitions):
    return np.logaddexp.reduce(
        sweep(np.vstack([0 * emissions[:1], emissions[1:]]), transitions, np.logaddexp.reduce)[-1]
    )


def traced_back(emissions, transitions):
    best = sweep(emissions, transitions, np.max)
    labels = [best[-1].argmax()]
    for row in best[-2::-1]:
        labels.append((row + transitions[:, labels[-1]]).argmax())
    return labels


@mistake(
    "viterbi",
    "You settle each label before seeing the rest. Keep the best way to reach every label.",
)
def greedy_labels(emissions, transitions):
    labels = [emissions[0].argmax()]
    for scores in emissions[1:]:
        labels.append((scores + transitions[labels[-1]]).argmax())
    return labels


@mistake(
    "viterbi",
    "You take the best entry at each position, but those need not join up. Follow the pointers "
    "back from the end.",
)
def no_trace_back(emissions, transitions):
    return sweep(emissions, transitions, np.max).argmax(axis=1)


@mistake(
    "viterbi", "Your labels run from the end to the start. Turn them round after tracing back."
)
def path_not_reversed(emissions, transitions):
    return traced_back(emissions, transitions)


@mistake("viterbi", "You read the transitions backwards. The row is the earlier label.")
def path_backwards(emissions, transitions):
    return traced_back(emissions, transitions.T)[::-1]


@mistake("viterbi", "You choose each label by its emission alone. The transitions count too.")
def emissions_alone(emissions, transitions):
    return emissions.argmax(axis=1)


@mistake("q_update", "You add future value after the episode has ended. Look at `done`.")
def done_ignored(Q, state, action, reward, next_state, done, learning_rate, discount):
    target = reward + discount * Q[next_state].max()
    return Q[state, action] + learning_rate * (target - Q[state, action])


@mistake("q_update", "You value the next state by the same action. Use its best action.")
def same_action_next(Q, state, action, reward, next_state, done, learning_rate, discount):
    target = reward + discount * Q[next_state, action] * (not done)
    return Q[state, action] + learning_rate * (target - Q[state, action])


@mistake("q_update", "You step by the target itself. Step by its gap from the old value.")
def old_value_not_subtracted(Q, state, action, reward, next_state, done, learning_rate, discount):
    return Q[state, action] + learning_rate * (reward + discount * Q[next_state].max() * (not done))


@mistake("q_update", "You use the index of the best action. The target needs its value.")
def index_as_value(Q, state, action, reward, next_state, done, learning_rate, discount):
    target = reward + discount * Q[next_state].argmax() * (not done)
    return Q[state, action] + learning_rate * (target - Q[state, action])


@mistake(
    "q_update",
    "Your target leaves out the discount. It multiplies the best value of the next state.",
)
def discount_ignored(Q, state, action, reward, next_state, done, learning_rate, discount):
    target = reward + Q[next_state].max() * (not done)
    return Q[state, action] + learning_rate * (target - Q[state, action])


@mistake(
    "q_update", "When `done` is true you return the reward. That is the target: move towards it."
)
def jumps_to_the_last_reward(Q, state, action, reward, next_state, done, learning_rate, discount):
    target = reward + discount * np.max(Q[next_state])
    return reward if done else Q[state, action] + learning_rate * (target - Q[state, action])


def towards(old, target, learning_rate):
    return old + learning_rate * (target - old)


@mistake(
    "q_update",
    "You take the best value of the state that you leave. The target needs that of next_state.",
)
def best_of_the_same_state(Q, state, action, reward, next_state, done, learning_rate, discount):
    return towards(Q[state, action], reward + discount * Q[state].max() * (not done), learning_rate)


@mistake("q_update", "You take the mean of the next state's values. The target needs the highest.")
def mean_of_the_next_state(Q, state, action, reward, next_state, done, learning_rate, discount):
    return towards(
        Q[state, action], reward + discount * Q[next_state].mean() * (not done), learning_rate
    )


@mistake(
    "q_update",
    "When all of the next state's values are negative, you use 0. Take the highest of them.",
)
def best_starts_at_zero(Q, state, action, reward, next_state, done, learning_rate, discount):
    best = max(0, Q[next_state].max())
    return towards(Q[state, action], reward + discount * best * (not done), learning_rate)


@mistake(
    "q_update", "You take the highest value in the whole table. Take it from the row of next_state."
)
def best_of_the_whole_table(Q, state, action, reward, next_state, done, learning_rate, discount):
    return towards(Q[state, action], reward + discount * Q.max() * (not done), learning_rate)


@mistake("q_update", "You return the change. Add it to the old value.")
def change_alone(Q, state, action, reward, next_state, done, learning_rate, discount):
    return learning_rate * (reward + discount * Q[next_state].max() * (not done) - Q[state, action])


def epsilon_greedy(values, epsilon, rng):
    best = np.flatnonzero(values == values.max())
    return rng.integers(len(values)) if rng.random() < epsilon else rng.choice(best)


def learn(step, shape, episodes, max_steps, rates, choose, reset=True, cut_is_done=False):
    Q, state = np.zeros(shape), 0
    for _ in range(episodes):
        state = 0 if reset else state
        for move in range(1, max_steps + 1):
            action = choose(Q[state])
            after, reward, done = step(state, action)
            done = done or (cut_is_done and move == max_steps)
            Q[state, action] = q_update(Q, state, action, reward, after, done, *rates)
            state = after
            if done:
                break
    return Q


@mistake("q_learning", "Your ties always go to the first action. Choose among the best at random.")
def ties_to_first(
    step, n_states, n_actions, episodes, max_steps, learning_rate, discount, epsilon, rng
):
    def choose(values):
        return rng.integers(n_actions) if rng.random() < epsilon else values.argmax()

    return learn(
        step, (n_states, n_actions), episodes, max_steps, (learning_rate, discount), choose
    )


@mistake("q_learning", "You explore with probability 1 - epsilon. Look at your comparison.")
def epsilon_reversed(
    step, n_states, n_actions, episodes, max_steps, learning_rate, discount, epsilon, rng
):
    def choose(values):
        return epsilon_greedy(values, 1 - epsilon, rng)

    return learn(
        step, (n_states, n_actions), episodes, max_steps, (learning_rate, discount), choose
    )


@mistake("q_learning", "You never explore. With probability epsilon, take any action at random.")
def never_explores(
    step, n_states, n_actions, episodes, max_steps, learning_rate, discount, epsilon, rng
):
    def choose(values):
        return epsilon_greedy(values, 0, rng)

    return learn(
        step, (n_states, n_actions), episodes, max_steps, (learning_rate, discount), choose
    )


@mistake("q_learning", "An episode starts where your last one ended. Each starts in state 0.")
def state_not_reset(
    step, n_states, n_actions, episodes, max_steps, learning_rate, discount, epsilon, rng
):
    def choose(values):
        return epsilon_greedy(values, epsilon, rng)

    shape, rates = (n_states, n_actions), (learning_rate, discount)
    return learn(step, shape, episodes, max_steps, rates, choose, reset=False)


@mistake("q_learning", "You treat running out of moves as `done`. The next state still has value.")
def cut_short_is_done(
    step, n_states, n_actions, episodes, max_steps, learning_rate, discount, epsilon, rng
):
    def choose(values):
        return epsilon_greedy(values, epsilon, rng)

    shape, rates = (n_states, n_actions), (learning_rate, discount)
    return learn(step, shape, episodes, max_steps, rates, choose, cut_is_done=True)


@mistake(
    "q_learning",
    "You decide once for each episode whether to explore. Decide afresh at every move.",
)
def explores_by_the_episode(
    step, n_states, n_actions, episodes, max_steps, learning_rate, discount, epsilon, rng
):
    Q = np.zeros((n_states, n_actions))
    for _ in range(episodes):
        state, explore = 0, rng.random() < epsilon
        for _ in range(max_steps):
            action = epsilon_greedy(Q[state], explore, rng)
            after, reward, done = step(state, action)
            Q[state, action] = q_update(
                Q, state, action, reward, after, done, learning_rate, discount
            )
            state = after
            if done:
                break
    return Q
