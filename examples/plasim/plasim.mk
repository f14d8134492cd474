# Builds a serial PlaSim with its own makefile, and links our files in. It runs in a copy of PlaSim's sources.
# Set FLAGS to the compiler's flags, and HOOKS to our object files.

MOST_F90 = gfortran
MOST_F90_OPTS = $(FLAGS) -cpp -finit-real=zero -ffpe-summary=none -w
MOST_CC = gcc
MPIMOD = mpimod_stub
UTILMOD = utilities_stub
GUIMOD = guimod_stub
PUMAX = pumax_stub
override OCEANCOUP = cpl_stub

include make_plasim

OBJ += $(HOOKS) -L$(shell nc-config --libdir) -Wl,-rpath,$(shell nc-config --libdir) -lnetcdf
plasim.x: $(HOOKS)
member.o: plasimmod.o netcdf_writer.o
bugs.o: member.o fluxmod.o radmod.o rainmod.o
