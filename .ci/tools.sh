# What the steps share. Source it. Nothing is installed twice.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/session-delete-ci

# from_debian PACKAGE...
from_debian() {
    local package
    for package; do
        if [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
            apt-get update -qq
            DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "$@"
            return
        fi
    done
}

# conda_create PREFIX ARGUMENT...
conda_create() {
    if ! command -v micromamba >/dev/null; then
        echo "CI needs micromamba on PATH, to install from conda-forge: ${*:2}" >&2
        return 1
    fi
    rm -rf "$1"
    micromamba create --quiet --yes --channel conda-forge --prefix "$@"
}

# from_conda NAME=VERSION [PACKAGE...] also puts their programs first on PATH.
from_conda() {
    local prefix=$cache/${1/=/-}
    if [[ ! -e $prefix/complete ]]; then
        conda_create "$prefix" "$@"
        touch "$prefix/complete"
    fi
    export PATH=$prefix/bin:$PATH
}

# from_npm FOLDER PACKAGE installs it into that folder of the cache.
from_npm() {
    local dir=$cache/$1
    [[ -e $dir/installed ]] && return
    rm -rf "$dir"
    mkdir -p "$dir"
    npm install --prefix "$dir" --ignore-scripts --no-audit --no-fund --loglevel=error "$2" && touch "$dir/installed"
}

# run_ignored NAME runs one test of tests/it that a plain `cargo test` leaves out.
run_ignored() {
    local output status=0
    output=$(cargo test --locked --test it -- --ignored --exact "$1") || status=$?
    echo "$output"
    # A filter that matches no test succeeds too.
    [[ $status == 0 && $output == *' 1 passed'* ]]
}

# Puts the real DSH first on PATH, with the pnpm that installs its plugins and the Node which that needs.
use_dsh() {
    local dsh_version=0.2.1rc2 pnpm_version=11.29.1
    local tools=$cache/dsh-$dsh_version-pnpm-$pnpm_version
    from_conda nodejs=24
    if [[ ! -f $tools/complete ]]; then
        python3 -m venv --clear "$tools"
        "$tools/bin/pip" install --quiet "deepseek-harness-sdk==$dsh_version"
        npm install --global --prefix "$tools" --ignore-scripts --no-audit --no-fund "pnpm@$pnpm_version"
        touch "$tools/complete"
    fi
    export PATH=$tools/bin:$PATH
}
