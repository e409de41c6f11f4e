title: Introduction to Machine Learning
time_zone: Europe/London
# All hidden test data derives from the seed. Change it before you teach, and keep it secret.
seed: b0caf5e4f9cad4263094b3fb4d51a6b9
# Day 1. Moving it moves every date below.
term_start: 2027-01-11

libraries: [numpy, pandas, matplotlib]
limits:
  cpu_seconds: 2
  memory_mb: 512
late:
  grace_minutes: 15
  percent_per_day: 10
  free_days: 3
drop_lowest: 1

weeks:
  - name: week01_mse
    title: Mean squared error and gradient descent
    release: day 1 09:00
    due: day 8 23:59
  - name: week02_random_search
    title: Random search
    release: day 8 09:00
    due: day 15 23:59
  - name: week03_perceptron
    title: The perceptron
    release: day 15 09:00
    due: day 22 23:59
  - name: week04_id3
    title: Entropy and ID3
    release: day 22 09:00
    due: day 29 23:59
  - name: week05_kfold
    title: Cross-validation
    release: day 29 09:00
    due: day 36 23:59
  - name: week06_one_vs_rest
    title: Many classes
    release: day 36 09:00
    due: day 43 23:59
  - name: week07_regularisation
    title: Basis functions and regularisation
    release: day 43 09:00
    due: day 50 23:59
    written:
      - name: overfitting_explanation
        points: 2
  - name: week08_neighbours
    title: Features and neighbours
    release: day 50 09:00
    due: day 57 23:59
  - name: week09_probabilistic
    title: Probabilistic classifiers
    release: day 57 09:00
    due: day 64 23:59
  - name: week10_svm
    title: Support vector machines
    release: day 64 09:00
    due: day 71 23:59
  - name: week11_ensembles
    title: Trees and ensembles
    release: day 71 09:00
    due: day 78 23:59
  - name: week12_neural_networks
    title: Neural networks
    release: day 78 09:00
    due: day 85 23:59
  - name: week13_unsupervised
    title: Learning without labels
    release: day 85 09:00
    due: day 92 23:59
  - name: week14_sequences
    title: Sequences and decisions
    release: day 92 09:00
    due: day 99 23:59
  - name: week15_project
    title: "Final project: a messy table, and a contest"
    release: day 99 09:00
    due: day 113 23:59
    limits:
      cpu_seconds: 10
