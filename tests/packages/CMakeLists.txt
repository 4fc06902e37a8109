if(TRIPLINE_INSTALL)
  tl_add_python_test(install test_install.py)
endif()
