# Builds a serial PlaSim with its own makefile, and links our files in. It runs in a copy of PlaSim's sources.
# Set FLAGS to the compiler's flags, and HOOKS to our object files.

MOST_F90 = gfortran
MOST_F90_OPTS = $(FLAGS) -cpp -finit-real=zero -ffpe-summary=none -w $(shell pkg-config --cflags ensign-fortran)
MOST_CC = gcc
MPIMOD = mpimod_stub
UTILMOD = utilities_stub
GUIMOD = guimod_stub
PUMAX = pumax_stub
override OCEANCOUP = cpl_stub

include make_plasim

OBJ += $(HOOKS) $(shell pkg-config --libs ensign-fortran)
plasim.x: $(HOOKS)
member.o: plasimmod.o
bugs.o: member.o fluxmod.o radmod.o rainmod.o
