# Marks up a program's --help, followed by that of each of its commands, as a man page.

function escaped(text) {
    gsub(/\\/, "\\\\e", text)
    gsub(/-/, "\\\\-", text)
    gsub(/'/, "\\\\(aq", text)
    return "\\&" text
}

BEGIN {
    print ".TH " toupper(name) " 1 \"\" \"ra8emu " version "\" \"User Commands\""
    print ".nh\n.ad l"
    print ".SH NAME\n" name " \\- " summary
    print ".SH SYNOPSIS"
}

/^Usage: / {
    in_command = NR > 1
    if (in_command)
        print ".SH COMMAND: " toupper($3)
    print ".B " escaped(substr($0, 8))
    print in_command ? ".PP" : ".SH DESCRIPTION"
    next
}

/^$/ { print ".PP"; next }

/^[A-Z].*:$/ && length($0) < 40 {
    print in_command ? ".SS " substr($0, 1, length($0) - 1) : ".SH " toupper(substr($0, 1, length($0) - 1))
    next
}

# A term, and perhaps the start of its description after a gap.
/^  [^ ]/ || /^      -/ {
    sub(/^ +/, "")
    gap = match($0, /  +/)
    print ".TP\n.B " escaped(gap ? substr($0, 1, gap - 1) : $0)
    if (gap)
        print escaped(substr($0, gap + RLENGTH))
    next
}

/^ +[a-z]+(, [a-z]+)+$/ { print ".br" } # an option's choices
{ sub(/^ +/, ""); print escaped($0) }

END {
    print ".SH SEE ALSO\n.BR " other " (1)\n.PP"
    print "The manual is installed in share/doc/ra8emu; start with README.md."
}
