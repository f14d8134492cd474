# shellcheck shell=bash
# The program prints its own completion, which therefore always matches its options.
eval "$(ensign --completion)"
