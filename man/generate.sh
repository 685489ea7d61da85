#!/bin/sh
# Prints a template with its @INSERT@ line filled in, so that the pages list no option by hand.
# Usage: generate.sh TEMPLATE commands PROGRAM
#        generate.sh TEMPLATE settings CONFIG_FILE
set -eu

escape() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/^[.']/\\\\\\&&/"
}

# A program built for another machine cannot be asked; the page then only points to --help.
commands() {
    for name in $("$1" --help 2>/dev/null | awk '/^  [a-z]/ { print $1 }'); do
        "$1" "$name" --help | escape | awk -v name="$name" '
            NR == 1 { print ".SS " name; sub(/^Usage: /, ""); print "\\fB" $0 "\\fR"; next }
            /^  +\\-/ { sub(/^ +/, ""); sub(/  +/, "\\fR\n"); print ".TP\n\\fB" $0 "\\fR"; next }
            /^$/ { print ".PP"; next }
            { sub(/^ +/, ""); print "\\&" $0 }'
    done
}

# In the config file, a comment is followed by the settings that it is about.
settings() {
    escape <"$1" | awk '
        /^\[/ { print ".SS " $0; started = 1 }
        !started { next }
        /^# / { about = about substr($0, 3) "\n" }
        /^#[a-z]/ { print (listed++ ? ".TQ" : ".TP") "\n\\fB" substr($0, 2) "\\fR" }
        /^$/ { printf "%s", about; about = ""; listed = 0 }
        END { printf "%s", about }'
}

sed '/^@INSERT@$/,$d' "$1"
"$2" "$3"
sed '1,/^@INSERT@$/d' "$1"
