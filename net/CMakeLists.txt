if(WIN32)
  set(other_platform platform_posix.c)
else()
  set(other_platform platform_windows.c)
endif()
tl_add_folder(net USES base LINKS PkgConfig::ENET PkgConfig::OPENSSL Threads::Threads
              EXCEPT ${other_platform})

# tl_net_for_library is the client library's implementation of enet_host.h.
if(TRIPLINE_BUNDLE)
  tl_add_folder(net/direct USES net EXCEPT system_calls.c)
  add_library(tl_net_for_library ALIAS tl_net_direct)
else()
  tl_add_folder(net/paired USES net)
  add_library(tl_net_for_library ALIAS tl_net_paired)
endif()

if(NOT TRIPLINE_SDK_ONLY)
  tl_add_folder(net/direct USES net LINKS ${CMAKE_DL_LIBS} EXCEPT enet_platform.c)
endif()
