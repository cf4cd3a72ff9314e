# Process 1 of a sandbox: supervisor.sh PROCESS_CAP ULIMIT_OPTION...
#
# Nothing inside can kill process 1, and everything inside dies when it leaves, which it does when its input closes.
# It uses only builtins, so it starts in a millisecond and still works when the process table is full.
#
# Request, on standard input:  "MARKER REPORTS ARGC INPUT_BYTES\n", NUL-terminated arguments, the input.
# Reply, on standard output:   the command's report, MARKER, "EXIT_CODE STOPPED CROWDED\n".
# The command's output goes to standard error, followed by MARKER. SIGURG stops the command.

# A scorer's input passes through this process. Running from a copy of bash that cannot be read closes its memory to
# the code inside. That fails only where the host's temporary folder forbids programs.
if [[ $1 == sealed ]]; then
  shift
else
  shopt -s execfail
  exec "${0%/*}/sealed-bash" --norc "$0" sealed "$@"
fi

process_cap=$1
shift

# Whoever started the worker may have left descriptors open. 255 is this script.
for entry in /proc/self/fd/*; do
  descriptor=${entry##*/}
  ((descriptor <= 2 || descriptor == 255)) || exec {descriptor}>&-
done
exec 4>&2 2>/dev/null

# Lengths count bytes. Commands get their locale from LANG, since this is not exported.
LC_ALL=C

# Each command gets its own process group, so that `kill 0` stays with it.
set -m

declare -A earlier
job=

# Stopping everyone first means that nobody can fork out of reach.
stop_command() {
  [[ $job && -e /proc/$job ]] || return 0
  stopped=1
  kill -STOP -1
  local entry
  for entry in /proc/[0-9]*; do
    [[ ${earlier[$entry]} ]] || kill -KILL "${entry#/proc/}"
  done
  kill -CONT -1
}

# A table that is all but full would keep every later command from working.
clear_crowd() {
  local threads=(/proc/[0-9]*/task/*)
  ((${#threads[@]} * 10 >= process_cap * 9)) || return 0
  crowded=1
  kill -KILL -1
}

start_command() {
  if ((reports)); then exec 3>&1; fi
  exec < <(exec 3>&- 4>&- && printf %s "$input") >/proc/self/fd/4 2>&1 4>&-
  ulimit "$@" && exec "${argv[@]}"
}

trap stop_command URG
trap : INT

printf 'ready\n'
while read -r marker reports argc input_bytes; do
  argv=() input='' stopped=0 crowded=0 earlier=()
  while ((argc--)); do
    IFS= read -r -d '' argument
    argv+=("$argument")
  done
  ((input_bytes == 0)) || IFS= read -r -N "$input_bytes" input

  clear_crowd
  for entry in /proc/[0-9]*; do earlier[$entry]=1; done
  start_command "$@" &
  job=$!
  # A trapped signal, or a command that suspends itself, ends a wait early.
  while [[ -e /proc/$job ]]; do wait -f "$job"; done
  wait "$job"
  code=$?
  job=
  clear_crowd

  printf %s "$marker" >&4 || exit
  printf '%s%s %s %s\n' "$marker" "$code" "$stopped" "$crowded" || exit
done
