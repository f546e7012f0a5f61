# Bash completion for ssrt's commands. Options come from each command's own -help.
# shellcheck shell=bash

# Prints each option of a command on a line, followed by the name of its value if it takes one.
_ssrt_options() {
    "$1" -help 2>/dev/null | awk '/^  -/ {
        sub(/^  /, ""); sub(/  .*/, ""); gsub(/,( |$)/, " ")
        for (i = 1; i <= NF; i++) if ($i ~ /^-/) print $i, ($NF ~ /^-/ ? "" : $NF)
    }'
}

_ssrt_offer() {
    mapfile -t COMPREPLY < <(compgen "$@")
}

# Prints the name of an option's value, given the list above.
_ssrt_value_of() {
    awk -v option="${2/#--/-}" '$1 == option { print $2 }' <<<"$1"
}

_ssrt_value() {
    local command=$1 value=$2 word=$3 done=
    case $value in
    TYPE*)
        [[ $word != *,* ]] || done=${word%,*},
        _ssrt_offer -P "$done" -W "$("$command" -list | awk '$2 == "available" { print $1 }')" \
            -- "${word##*,}"
        ;;
    CHANGE) _ssrt_offer -W "balance network" -- "$word" ;;
    DIR) compopt -o dirnames 2>/dev/null ;;
    FILE | OUT) compopt -o default 2>/dev/null ;;
    esac
}

_ssrt() {
    local command=$1 word=$2 options value i
    COMPREPLY=()
    options=$(_ssrt_options "$command")
    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -* ]]; then
            value=$(_ssrt_value_of "$options" "${COMP_WORDS[i]}")
            if [[ $value ]] && ((++i == COMP_CWORD)); then
                _ssrt_value "$command" "$value" "$word"
                return 0
            fi
        elif [[ ${command##*/} == ssrun || ${command##*/} == ssusage ]]; then
            break # the rest belongs to the program
        fi
    done
    if ((i == COMP_CWORD)) && [[ $word == -* ]]; then
        _ssrt_offer -W "$(cut -d ' ' -f 1 <<<"$options")" -- "${word/#--/-}"
    elif [[ ${command##*/} != ssrun && ${command##*/} != ssusage ]]; then
        compopt -o default 2>/dev/null
    elif declare -F _command_offset >/dev/null; then
        _command_offset "$i"
    elif ((i == COMP_CWORD)); then
        _ssrt_offer -c -- "$word"
    else
        compopt -o default 2>/dev/null
    fi
    return 0
}

complete -F _ssrt ssrun prof ssdump ssusage ssaggregate sscompare
