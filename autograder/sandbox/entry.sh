# The container's command. What root writes is then given to the owner of the course's folder.
staff=${AUTOGRADER_STAFF:-/staff}
started=$(mktemp)
python -m autograder "$@"
code=$?
if [ "$(id -u)" = 0 ]; then
    find "$staff" -mindepth 2 -user 0 -newer "$started" \
        -exec chown --no-dereference --reference="$staff/course" {} +
fi
rm "$started"
exit $code
