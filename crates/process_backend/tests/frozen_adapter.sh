#!/bin/sh
# An adapter whose robot never moves, with the fault that its first argument names.
# It appends its process id, and that of a child of its own, to the file that the second names.
fault=$1
sleep 600 &
printf '%s\n%s\n' $$ $! >>"${2:-/dev/null}"

describe() {
    case $fault in
    version) echo '{"protocol":2,"version":["a later form"]}'; return ;;
    stillborn) echo 'no licence server' >&2; exit 9 ;;
    mute) wait ;;
    impatient) echo '{"protocol":1,"version":"1.0","timeout":0.5}'; return ;;
    timeless) echo '{"protocol":1,"version":"1.0","timeout":-1}'; return ;;
    saves-slowly) echo '{"protocol":1,"version":"1.0","exit_timeout":60}'; return ;;
    banner) echo 'Welcome to Frozen 1.0' ;;
    esac
    echo '{"protocol":1,"version":"1.0"}'
}

load() {
    case $fault in
    unsupported) echo '{"error":"it has no hinges","kind":"unsupported"}' ;;
    compiles) echo '{"progress":"compiling its kernels"}'; sleep 4; echo '{"notes":["done"]}' ;;
    impatient) echo '{"progress":"warming up"}'; sleep 2; echo '{}' ;;
    refuses) echo 'out of cheese' >&2; echo '{"error":"the importer gave up"}' ;;
    *) echo '{"notes":["nothing moves"]}' ;;
    esac
}

step() {
    count=${1##*'"count":'}
    count=${count%%[!0-9]*}
    row=$state
    case $fault in
    dies) echo 'solver: assertion failed' >&2; kill -s KILL $$ ;;
    hangs) echo 'waiting for a lock' >&2; wait ;;
    closes) exec >&-; kill $!; exec sleep 600 ;;
    floods) exec cat /dev/zero ;;
    floods-errors) exec yes 'warning: penetration' >&2 ;;
    prints) echo 'b3Warning: no inertial' ;;
    truncates) echo '{"states":[[0.1,'; return ;;
    nan) row=NaN,${state#*,} ;;
    wide) row=$state,0 ;;
    short) count=$((count - 1)) ;;
    swaps) row=$(echo "$state" | sed -E 's/^([^,]*),([^,]*),/\2,\1,/') ;;
    esac
    printf '{"states":['
    separator=
    while [ "$count" -gt 0 ]; do
        printf '%s[%s]' "$separator" "$row"
        separator=,
        count=$((count - 1))
    done
    echo ']}'
}

while read -r request; do
    case $request in
    '{"op":"describe"'*) describe ;;
    '{"op":"load"'*) load ;;
    '{"op":"reset"'*) state=${request#*'"state":['}; state=${state%%]*}; echo '{}' ;;
    '{"op":"step"'*) step "$request" ;;
    esac
done

case $fault in
saves) echo cache >"$2.saved" ;;
saves-slowly) sleep 3; echo cache >"$2.saved" ;;
lingers) wait ;;
esac
