#!/usr/bin/env bash
# What the archive's scripts `install` and `uninstall` share. They need bash, coreutils, grep and flock.
#
# ~/.local/opt/preheat/
#     copy-XXXXXX/   a copy of the archive. Its share/preheat/files.sha256 lists what is in it.
#     current        a link to the copy in use. Replacing this link switches everything to a new version at once.
#     placed         the files and folders that were made elsewhere, one a line, and relative to the home if below it
#     timer-chosen   exists once the timer has been turned on or declined. From then on that is left to the user.
#     lock
#
# A file elsewhere leads through `current`, and that is also how it is known to be ours. Each path is written down
# before it is made, so both scripts can be stopped at any moment, and either of them then finishes the job.
# shellcheck disable=SC2034 # The two scripts read these variables.
set -euo pipefail

fail() {
    printf '%s: %s\n' "${0##*/}" "$1" >&2
    exit "${2:-1}"
}

[[ ${HOME:-} == /* && -d $HOME ]] || fail "HOME does not name a folder."
if ((EUID == 0)) && [[ ${SUDO_USER:-root} != root ]]; then
    fail "this is for one user's home folder. Run it without sudo."
fi

# xdg_folder VARIABLE DEFAULT ignores a relative path, as the XDG specification says.
xdg_folder() {
    if [[ ${!1:-} == /* ]]; then
        printf %s "${!1%/}"
    else
        printf %s "$home/$2"
    fi
}

home=${HOME%/}
config_home=$(xdg_folder XDG_CONFIG_HOME .config)
cache_home=$(xdg_folder XDG_CACHE_HOME .cache)
data_home=$(xdg_folder XDG_DATA_HOME .local/share)
state_home=$(xdg_folder XDG_STATE_HOME .local/state)
if [[ $home$config_home$cache_home$data_home$state_home == *[[:cntrl:]]* ]]; then
    fail "HOME or an XDG variable has a control character."
fi
root=$home/.local/opt/preheat
mark=/.local/opt/preheat/current/
list=share/preheat/files.sha256
manifests=share/preheat/manifests # In a copy only: the layer's, with absolute paths.
timer=preheat-precompile.timer

exists() {
    [[ -e $1 || -L $1 ]]
}

is_ours() {
    if [[ -L $1 ]]; then
        [[ $(readlink "$1") == *"$mark"* ]]
    else
        [[ -f $1 ]] && grep -qF "# Written by ~${mark}install" "$1"
    fi
}

# Prints a path so that a shell, and Steam's launch options, take it as one word.
quoted() {
    if [[ $1 =~ ^[[:alnum:]_./@%+-]+$ ]]; then
        printf %s "$1"
    else
        printf "'%s'" "${1//\'/\'\\\'\'}"
    fi
}

lock() {
    exec 9>>"$root/lock"
    flock --nonblock 9 || { echo "Waiting for another installation or removal of Preheat." && flock 9; }
    # A removal deletes the file.
    if [[ ! $root/lock -ef /dev/fd/9 ]]; then
        mkdir -p "$root"
        touch "$root/placed"
        lock
    fi
}

systemd() {
    systemctl --user "$@" 9>&-
}

# read_list FOLDER sets the array `files` to the paths in that copy's list.
read_list() {
    mapfile -t files < <(cut -c 67- "$1/$list")
}

# Sets the array `placed`. A folder's path ends with a slash, and comes before what is in it.
read_placed() {
    local path
    placed=()
    while IFS= read -r path; do
        [[ $path == /* ]] || path=$home/$path
        placed+=("$path")
    done <"$root/placed"
}

# Removes a file that `placed` names, unless the user has put another one there.
remove_placed() {
    if exists "$1.preheat-new"; then
        rm "$1.preheat-new"
    fi
    if is_ours "$1"; then
        rm "$1"
    fi
}

# Removes the files in a copy's list. Any other file is the user's, and stays.
remove_copy() {
    local copy=$1 files=() file
    if [[ -f $copy/$list ]]; then
        read_list "$copy"
    fi
    for file in "${files[@]}"; do
        if [[ $file == share/vulkan/* ]]; then
            files+=("$manifests/${file##*/}")
        fi
    done
    (
        cd "$copy"
        shopt -s globstar dotglob nullglob
        rm -f -- "${files[@]}" "$list"
        mapfile -t folders < <(printf '%s\n' **/ | LC_ALL=C sort --reverse)
        rmdir -- "${folders[@]}" 2>/dev/null || true
    )
    rmdir "$copy" 2>/dev/null || echo "Files that Preheat did not install are left in $copy."
}
