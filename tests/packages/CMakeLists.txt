if(TRIPLINE_INSTALL)
  tl_add_python_test(install test_install.py)
endif()
tl_add_python_test(package_settings test_settings.py)
