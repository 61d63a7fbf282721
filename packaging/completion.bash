# Completion of preheat and preheat-demo. Commands and flags come from the program's own --help, settings from
# `preheat config list`, and games from the default cache folders. Where nothing is offered, bash offers files.

_preheat_offer() {
    mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}")
}

_preheat_subcommands() {
    sed -n '/^Subcommands:/,$s/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$1"
}

_preheat_settings() {
    "$1" config list 2>/dev/null | sed -n 's/^\([a-z][a-z0-9_.]*\) =.*/\1/p'
}

# The folders' names are quicker than `preheat games`, which opens a device. A name is never expanded.
_preheat_offer_games() {
    local folder name
    for folder in "${XDG_CACHE_HOME:-$HOME/.cache}"/preheat/*/ \
        "${XDG_DATA_HOME:-$HOME/.local/share}"/preheat/recordings/*/; do
        name=${folder%/}
        name=${name##*/}
        if [[ -d $folder && $name == "$1"* ]]; then
            printf -v name %q "$name"
            COMPREPLY+=("$name")
        fi
    done
}

_preheat() {
    local program=${1/#\~/$HOME} word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local path=() help at
    COMPREPLY=()
    help=$("$program" --help 2>/dev/null) || return
    for ((at = 1; at < COMP_CWORD; ++at)); do
        if [[ ${COMP_WORDS[at]} == -- ]]; then
            # The rest is the game's command line.
            if [[ ${path[*]} == run ]] && ((at + 1 == COMP_CWORD)); then
                compopt -o filenames 2>/dev/null
                mapfile -t COMPREPLY < <(compgen -c -- "$word")
            fi
            return
        elif _preheat_subcommands "$help" | grep -qxF -- "${COMP_WORDS[at]}"; then
            path+=("${COMP_WORDS[at]}")
            help=$("$program" "${path[@]}" --help)
        fi
    done

    if [[ $word == -* ]]; then
        _preheat_offer "$(sed -n 's/^  \(-.,\)\?\(--[a-z0-9-]*\).*/\2/p' <<<"$help")"
    elif [[ $previous == --game ]]; then
        _preheat_offer_games "$word"
    elif [[ $previous == --set ]]; then
        compopt -o nospace 2>/dev/null
        _preheat_offer "$(_preheat_settings "${program%-demo}" | sed 's/$/=/')"
    elif [[ $previous == --* && $help =~ \ \ "$previous"\ [A-Z]+:\{([a-z,_]+)\} ]]; then
        _preheat_offer "${BASH_REMATCH[1]//,/ }"
    elif [[ ${path[*]} == "config $previous" ]]; then
        _preheat_offer "$(_preheat_settings "$program")"
    else
        _preheat_offer "$(_preheat_subcommands "$help")"
    fi
}

complete -o default -F _preheat preheat preheat-demo
