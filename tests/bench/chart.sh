#!/usr/bin/env bash
# Prints an SVG of the arena's tick time against its bodies. Its argument is the benchmark program.
set -euo pipefail

# A row for each size: bodies, then the milliseconds of Carom and of each peer.
rows=
for bodies in 100 300 1000 3000 10000 30000 100000; do
    # A missed bound is still a measurement, but a wrong answer is not.
    report=$("$1" arena --bodies "$bodies" --seconds 2 | tee /dev/stderr) || [[ $report == *MISSED* ]]
    rows+="$bodies $(awk '/over TCP|in process/ { printf "%g ", $(NF-1) / ($NF == "us" ? 1000 : 1) }' \
        <<<"$report")"$'\n'
done

gnuplot <<END
\$ticks << ROWS
${rows}ROWS
set terminal svg size 760, 440 font "sans-serif, 14" background "white"
set logscale xy
set xrange [90:100000]
set xtics ("100" 100, "1,000" 1000, "10,000" 10000, "100,000" 100000)
set xlabel "moving bodies"
set ylabel "milliseconds a tick"
set rmargin 6
set border 3 linecolor "#666666"
set tics nomirror
set grid linetype 1 linecolor "#e4e4e4"
set key top left reverse Left
set style data linespoints
set pointsize 0.5
plot \$ticks using 1:3 title "Box2D, in process" pointtype 5 linewidth 1.5 linecolor "#d55e00", \
     \$ticks using 1:4 title "Chipmunk tree, in process" pointtype 9 linewidth 1.5 linecolor "#e69f00", \
     \$ticks using 1:5 title "Chipmunk hash, in process" pointtype 13 linewidth 1.5 linecolor "#009e73", \
     \$ticks using 1:2 title "Carom, over TCP" pointtype 7 linewidth 3 linecolor "#0072b2"
END
