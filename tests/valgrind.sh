#!/usr/bin/env bash
# Runs a program under valgrind, and fails on a memory error or a leak.
# Classes and layouts are never freed, but stay reachable, so only a lost block counts as a leak.
exec valgrind --quiet --error-exitcode=1 --fair-sched=yes --leak-check=full \
    --show-leak-kinds=definite --errors-for-leak-kinds=definite "$@"
