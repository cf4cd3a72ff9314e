# Sourced before each command of an agent. Reads the command from standard input, and restores the state that the
# last one left.
#
# Each command has a shell of its own, so that `exit`, `exec`, `set -e` or a timeout cannot spoil the next one.

# Returns with the status that it was called with.
__envhub_save() {
  local __envhub_code=$? __envhub_name __envhub_names=()
  set +aeux
  local IFS=$' \t\n'
  for __envhub_name in {A..Z} {a..z} _; do
    eval "__envhub_names+=(\"\${!$__envhub_name@}\")"
  done
  {
    for __envhub_name in "${__envhub_names[@]}"; do
      case $__envhub_name in
      __envhub_* | _ | BASH | BASH_* | BASHOPTS | BASHPID | COMP_WORDBREAKS | DIRSTACK | EPOCH*TIME | EPOCHSECONDS) ;;
      EUID | FUNCNAME | GROUPS | HISTCMD | IFS | LINENO | OLDPWD | PIPESTATUS | PPID | PWD | RANDOM | SECONDS) ;;
      SHELLOPTS | SHLVL | SRANDOM | UID) ;;
      *) declare -p "$__envhub_name" ;;
      esac
    done
    for __envhub_name in $__envhub_initial; do
      [[ -v $__envhub_name ]] || printf 'unset %s\n' "$__envhub_name"
    done
    printf 'builtin cd -- %q\nOLDPWD=%q\n' "$PWD" "$OLDPWD"
    umask -p
    shopt -p dotglob extglob globstar nullglob
    shopt -po pipefail
    declare -f
    alias -p
  } >|/run/shell-state
  return "$__envhub_code"
}

# At the memory cap the kernel should pick the command, not the supervisor.
echo 1000 2>/dev/null >/proc/self/oom_score_adj

IFS= read -r -N 1000000000 __envhub_command
__envhub_initial='HOME LANG OMP_NUM_THREADS PAGER PATH PYTHONHASHSEED TERM USER'
exec </dev/null
shopt -s expand_aliases
# shellcheck source=/dev/null
source /run/shell-state 2>/dev/null
trap '{ __envhub_save; } 2>/dev/null' EXIT
