"""The relations' codes, apart from the linker so that they load without Numba."""

RELATIONS = ("subj", "obj", "iobj", "amod", "nmod", "cop")
SUBJ, OBJ, IOBJ, AMOD, NMOD, COP = range(len(RELATIONS))
