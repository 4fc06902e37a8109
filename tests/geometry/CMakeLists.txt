pkg_check_modules(CCD REQUIRED IMPORTED_TARGET ccd)

tl_add_suite(geometry
  SOURCES bodies.c clearances.c compounds.c exact.c oracle.c probes.c properties.c rotations.c
  LIBRARIES tl_src_geometry PkgConfig::CCD)
