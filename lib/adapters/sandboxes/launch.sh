# Starts one sandbox, from outside it, as the leader of a new process group: launch.sh CGROUP_FILE... -- COMMAND...
#
# Descriptor 3 is a lifeline to the worker. If it closes unannounced, the whole group dies, and with the sandbox's
# process 1 so does everything inside. bubblewrap's own --die-with-parent misses a worker that dies during start-up.

exec 4<&0 5>&1

{
  # Output passes through a real pipe, because programs open /dev/stderr by name and a socket cannot be opened.
  chmod 222 /proc/self/fd/2 || exit
  while [ "$1" != -- ]; do
    echo 0 >"$1" || exit
    shift
  done
  shift
  "$@" 3>&-
  echo "$?" >&3
} <&4 2>&1 >&5 4<&- 5>&- | cat >&2 3>&- 4<&- 5>&- &

exec <&- >&- 2>&- 4<&- 5>&-
read -r _ <&3 || kill -s KILL 0
wait
