#!/usr/bin/env bats
# What docs/operations.md tells an operator to do. It changes the system: check-booted runs it in a
# virtual machine.

setup_file() {
    [[ $BATS_TEST_DIRNAME == /test ]] || skip "this is for check-booted"
}

setup() {
    cd "$BATS_TEST_DIRNAME" || return
}

teardown() {
    journalctl -u cnocrd -u cnocrd.socket -n 20 -o cat
    systemctl disable --now cnocrd.socket || true
    dpkg --purge cnocrd
    rm -rf /etc/systemd/system/cnocrd.*.d
}

# With a unit's name and lines for it, as `systemctl edit` would.
edit() {
    mkdir -p "/etc/systemd/system/$1.d"
    printf '%s\n' "${@:2}" >"/etc/systemd/system/$1.d/override.conf"
    systemctl daemon-reload
}

configure() {
    printf '%s\n' "$@" >>/etc/cnocrd.conf
}

reads() {
    [[ $(curl -sS -m 120 --data-binary @jp.png "$@" \
        "http://127.0.0.1:${port:-8501}/ocr?model=${model:-jp}&format=text") == 研究開始 ]]
}

eventually() {
    local deadline=$((SECONDS + 120))
    until "$@"; do
        ((SECONDS < deadline)) || return 1
        sleep 1
    done
}

has_metric() {
    curl -sS http://127.0.0.1:8501/metrics | grep -qF "$1"
}

@test "the package starts the service, which reloads and stops cleanly" {
    dpkg -i cnocrd.deb
    reads
    [[ $(systemctl is-active cnocrd.socket) == inactive ]]
    systemctl reload cnocrd
    eventually has_metric 'cnocrd_reloads_total{result="ok"} 1'
    configure 'wrokers = 3'
    systemctl reload cnocrd
    eventually has_metric 'cnocrd_reloads_total{result="failed"} 1'
    journalctl -u cnocrd -p err | grep "did you mean 'workers'"
    reads
    systemctl stop cnocrd
    [[ $(systemctl show --value -p Result cnocrd) == success ]]
}

@test "a killed or frozen daemon is restarted" {
    edit cnocrd.service '[Service]' WatchdogSec=15
    dpkg -i cnocrd.deb
    systemctl kill -s KILL cnocrd
    eventually reads
    systemctl kill -s STOP cnocrd
    eventually reads -m 5
    [[ $(systemctl show --value -p NRestarts cnocrd) == 2 ]]
}

@test "the sandbox lets in a token, models from a home folder, a quota and OpenBLAS" {
    dpkg -i cnocrd.deb
    (umask 077 && echo open-sesame >/etc/cnocrd.token && mkdir -p /home/me)
    mkdir -p /home/me/cnocr_models
    cp -r /usr/share/cnocrd/models/jp /home/me/cnocr_models/mine
    edit cnocrd.service '[Service]' LoadCredential=token:/etc/cnocrd.token CPUQuota=100% \
        BindReadOnlyPaths=/home/me/cnocr_models:/srv/cnocr_models
    configure 'models = /srv/cnocr_models' 'isa = blas'
    systemctl restart cnocrd
    curl -sS http://127.0.0.1:8501/models | grep unauthorized
    model=mine reads -H 'Authorization: Bearer open-sesame'
    journalctl -u cnocrd -n 5 | grep 'workers 1, isa blas'
}

@test "the sandbox allows a Unix socket for other users, and zerorpc" {
    dpkg -i cnocrd.deb
    configure 'listen = unix:/run/cnocrd/http.sock' 'socket_mode = 0666' \
        'zerorpc = tcp://127.0.0.1:22268'
    systemctl restart cnocrd
    setpriv --reuid nobody curl -fsS --unix-socket /run/cnocrd/http.sock http://localhost/health
    [[ $(head -c 1 </dev/tcp/127.0.0.1/22268 | od -An -tx1) == ' ff' ]] # ZeroMQ's greeting
}

@test "the socket unit holds its own port through a restart and an upgrade" {
    edit cnocrd.socket '[Socket]' ListenStream= ListenStream=127.0.0.1:8600
    dpkg -i cnocrd.deb
    systemctl disable --now cnocrd
    systemctl enable --now cnocrd.socket
    port=8600 reads
    systemctl restart --no-block cnocrd
    port=8600 reads
    dpkg -i cnocrd.deb
    port=8600 reads
    dpkg --remove cnocrd
    [[ $(systemctl is-active cnocrd.socket) == inactive ]]
}
