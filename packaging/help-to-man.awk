# Turns a program's --help into its man page, so that the two cannot differ.
# Variables: name, summary, version, other (the page to point to).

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

/^[Uu]sage: / { print escaped(substr($0, 8)); next }

/^$/ {
    print described ? ".PP" : ".SH DESCRIPTION"
    described = 1
    next
}

/^[A-Z].*:$/ && length($0) < 40 {
    print ".SH " toupper(substr($0, 1, length($0) - 1))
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

{ sub(/^ +/, ""); print escaped($0) }

END {
    print ".SH SEE ALSO\n.BR " other " (1)\n.PP"
    print "The manual is installed in share/doc/ra8emu; start with README.md."
}
