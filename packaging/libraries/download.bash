#!/usr/bin/env bash
# The part of packaging/libraries/install that downloads and unpacks what sources.txt names.
# shellcheck disable=SC2154 # It is sourced, and has that script's variables and options.

# Prints the address of the Debian mirror that apt uses, or nothing.
debian_mirror() {
    command -v apt-get >/dev/null || return 0
    # shellcheck disable=SC2016 # The variables are apt's.
    {
        apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' 'Label: Debian'
        # Without its lists, apt knows only the address and the release's name.
        . /etc/os-release
        if [[ $ID == debian ]]; then
            apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
                awk -v release="${VERSION_CODENAME:-}" '$2 == release && $3 == "main" { print $1 }'
        fi
    } | sed -n 1p
}

# download ADDRESS FILE uses apt where it can, since apt knows the machine's proxy.
download() {
    echo "Downloading $1" >&2
    rm -f "$2.part"
    if [[ -x /usr/lib/apt/apt-helper ]]; then
        /usr/lib/apt/apt-helper -qq -o APT::Sandbox::User=root download-file "$1" "$2.part" >&2 || return
    else
        curl --fail --location --silent --show-error --output "$2.part" "$1" || return
    fi
    mv "$2.part" "$2"
}

# use_own_apt_lists SUITE FOLDER [ARCHITECTURE] sets the array `apt` to an apt-get that knows only that suite of $mirror,
# takes no package as installed, and keeps its files in FOLDER, which is absolute. The system's lists and sources stay as
# they are. tests/drivers/unpack-debian uses it too.
use_own_apt_lists() {
    local architecture=${3:-amd64}
    mkdir -p "$2"/{lists,archives}/partial
    echo "deb [arch=$architecture signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror $1 main" \
        >"$2/sources.list"
    # The hooks of the system's apt are for the system's lists.
    printf '#clear APT::Update::%s;\n' Pre-Invoke Post-Invoke Post-Invoke-Success >"$2/apt.conf"
    apt=(apt-get -qq -c "$2/apt.conf" -o Dir::Etc::SourceList="$2/sources.list" -o Dir::Etc::SourceParts=/dev/null
        -o Dir::Etc::Preferences=/dev/null -o Dir::Etc::PreferencesParts=/dev/null -o APT::Default-Release=
        -o Dir::State::Lists="$2/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$2"
        -o APT::Architecture="$architecture" -o Acquire::Languages=none -o APT::Sandbox::User=root)
}

# download_from_unstable PACKAGE LOWEST_VERSION FILE
download_from_unstable() (
    folder=$(mktemp -d "$cache/apt.XXXXXX")
    trap 'rm -rf "$folder"' EXIT
    cd "$folder" || return
    use_own_apt_lists unstable "$folder"
    echo "Downloading $1 from $mirror, unstable" >&2
    "${apt[@]}" update >&2 && "${apt[@]}" download "$1" >&2 || return
    version=$(dpkg-deb --field "$1"_*.deb Version)
    if ! dpkg --compare-versions "$version" ge "$2"; then
        echo "Debian unstable has $1 $version, and Preheat needs $2 or newer." >&2
        return 1
    fi
    mv "$1"_*.deb "$3"
)

# Prints the hash and the place of each line of that name.
pins_of() {
    awk -v name="$1" '$1 == name { print $3, $4 }' "$list"
}

# archive_of NAME PIN PLACE prints the path at which that archive is kept.
archive_of() {
    case $3 in
    unstable:*) echo "$cache/archives/${3#*:}_from_$2.deb" ;;
    *://*) echo "$cache/archives/$1-upstream-${3##*/}" ;;
    *) echo "$cache/archives/${3##*/}" ;;
    esac
}

# fetch NAME reads lines of pins_of, downloads the archives that are not here yet, and prints the path of each.
fetch() {
    local pin place file
    while read -r pin place; do
        file=$(archive_of "$1" "$pin" "$place")
        if [[ ! -f $file ]]; then
            [[ -n $mirror || $place == *://* ]] || return
            case $place in
            unstable:*) download_from_unstable "${place#*:}" "$pin" "$file" ;;
            *://*) download "$place" "$file" ;;
            *) download "${mirror}pool/$place" "$file" ;;
            esac </dev/null || return
        fi
        if [[ $place != unstable:* ]] && ! sha256sum --check --status <<<"$pin  $file"; then
            echo "$file does not have the SHA-256 that sources.txt gives. Remove it, and run this again." >&2
            return 2
        fi
        echo "$file"
    done
}

# Prints the paths of that name's archives: Debian's, or upstream's if Debian's cannot be had.
archives_of() {
    local name=$1 pins files status
    for pins in "$(pins_of "$name" | grep -v ://)" "$(pins_of "$name" | grep ://)"; do
        [[ -n $pins ]] || continue
        files=$(fetch "$name" <<<"$pins") && echo "$files" && return
        status=$?
        ((status != 2)) || return 1
    done
    if [[ -z $mirror ]]; then
        echo "Could not get $name: apt knows no Debian mirror." >&2
    else
        echo "Could not get $name. If Debian has replaced it, name its successor in $list." >&2
    fi
    echo "You can also download it yourself. The places in Debian's pool, the addresses, and where to save each:" >&2
    pins_of "$name" | while read -r pin place; do
        echo "    $place  $(archive_of "$name" "$pin" "$place")" >&2
    done
    return 1
}

unpack() {
    local name=$1 folder=$cache/sources/$1 files file
    if [[ -f $folder/.pins && $(<"$folder/.pins") == "$(pins_of "$name")" ]]; then
        return
    fi
    files=$(archives_of "$name")
    echo "Unpacking $name"
    rm -rf "$folder"
    mkdir "$folder"
    while read -r file; do
        case $file in
        *.deb) dpkg-deb --fsys-tarfile "$file" | tar -x --touch -C "$folder" ;;
        *.debian.tar.*)
            tar -xf "$file" -C "$folder"
            grep '^[^#]' "$folder/debian/patches/series" | while read -r patch; do
                patch --silent --batch -p1 -d "$folder" -i "debian/patches/$patch"
            done
            ;;
        # vkd3d is a small part of Wine's source.
        *wine[-_]10*)
            tar -xf "$file" --touch -C "$folder" --strip-components=1 --wildcards --no-wildcards-match-slash \
                '*/COPYING.LIB' '*/libs/vkd3d' '*/include/'{d3dcommon.idl,d3dx9shader.h,wine/list.h,wine/rbtree.h}
            ;;
        *) tar -xf "$file" --touch -C "$folder" --strip-components=1 ;;
        esac
    done <<<"$files"
    pins_of "$name" >"$folder/.pins"
}
