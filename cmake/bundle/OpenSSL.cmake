# OpenSSL's own scripts configure it and say which files that takes, and CMake compiles those.
find_program(TRIPLINE_PERL perl REQUIRED)
find_program(TRIPLINE_MAKE NAMES gmake make REQUIRED)

# What remains is DTLS 1.2 with the ciphers of net/dtls.c, and certificates with RSA, ECDSA or EdDSA
# keys. It reads no configuration file and loads no module, so a player's machine cannot change it.
set(left_out
  apps demos docs makedepend shared tests
  asm async atexit autoload-config deprecated dso engine filenames legacy module posix-io
  secure-memory stdio thread-pool ui-console winstore
  cmp cms comp ct http ocsp rfc3779 ts
  dtls1 integrity-only-ciphers multiblock nextprotoneg psk quic srp srtp ssl-trace
  tls-deprecated-ec tls1 tls1_1 tls1_3
  argon2 aria bf blake2 camellia cast cmac des dh dsa ec2m gost idea md4 mdc2 ml-dsa ml-kem ocb rc2
  rc4 rmd160 scrypt seed siphash siv slh-dsa sm2 sm3 sm4 whirlpool)
list(TRANSFORM left_out PREPEND no-)

# Without assembly, a system's name decides only the sizes of integers and the kind of threads.
math(EXPR bits "8 * ${CMAKE_SIZEOF_VOID_P}")
if(WIN32)
  string(REPLACE 32 "" system mingw${bits})
else()
  set(system linux-generic${bits})
endif()

set(source ${bundle}/openssl)
set(generated ${PROJECT_BINARY_DIR}/openssl)

function(tl_run_for_openssl)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${generated}
                  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(failed)
    message(FATAL_ERROR "cannot configure OpenSSL: ${failed}\n${output}${errors}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

# Configuring it again would compile it again.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source}/VERSION.dat)
file(READ ${source}/VERSION.dat release)
string(SHA256 configuration "${source} ${release} ${system} ${left_out}")
set(list_files ${TRIPLINE_PERL} -I. ${CMAKE_CURRENT_LIST_DIR}/openssl_files.pl)
if(NOT EXISTS ${generated}/${configuration})
  file(REMOVE_RECURSE ${generated})
  file(MAKE_DIRECTORY ${generated})
  tl_run_for_openssl(${TRIPLINE_PERL} ${source}/Configure ${system} ${left_out})
  tl_run_for_openssl(${list_files} generated)
  tl_run_for_openssl(${TRIPLINE_MAKE} ${output})
  file(TOUCH ${generated}/${configuration})
endif()

tl_run_for_openssl(${list_files} sources)
# No switch leaves these out, and nothing that we link refers to them. They are a tenth of the time.
set(unused
  "aes_(cfb|ecb|misc|ofb|wrap)" "(cts128|ocb128|siv128|xts128gb)" "bn_(exp2|gf2m|mpi|srp)"
  "e_(aria|bf|cast|des3?|idea|null|rc[245]|rc4_hmac_md5|sm4|xcbc_d)" "ec(2_oct|2_smpl|_print)"
  "ffc_(backend|key_.*|params.*)" "(argon2|hpke|scrypt|p5_scrypt|pbe_scrypt)"
  "bf_(lbuf|nbio|null)" "bss_(acpt|bio|conn|dgram|fd|log)" "bio_(asn1|b64|cb|ndef|ok|pk7|ssl)"
  "dso_(dl|dlfcn|vms|win32)" "(asn_mime|pk7_mime|pk7_smime|p12_crt|p12_npas|ess_asn1|ess_lib)"
  "t_(acert|bitst|crl|req|spki)" "(v3_addr|v3_asid|x509spki|x509_r2x|x_ietfatt)"
  "(d1_srtp|poll_immediate|quic_tls_api|ssl_(cert_comp|stat|txt|utst)|t1_trce|tls_srp)"
  "(lh_stats|randfile|rbtree|txt_db)")
foreach(name ${unused})
  list(FILTER output EXCLUDE REGEX "/${name}\\.c$")
endforeach()
tl_add_bundled(tl_openssl ${output})
tl_run_for_openssl(${list_files} includes)
target_include_directories(tl_openssl PRIVATE ${output})
target_include_directories(tl_openssl SYSTEM INTERFACE ${generated}/include ${source}/include)
target_compile_definitions(tl_openssl PRIVATE
  OPENSSL_BUILDING_OPENSSL OPENSSL_PIC OPENSSLDIR="" ENGINESDIR="" MODULESDIR="")
add_library(PkgConfig::OPENSSL ALIAS tl_openssl)

if(WIN32)
  target_compile_definitions(tl_openssl PRIVATE UNICODE _UNICODE WIN32_LEAN_AND_MEAN)
  # Reading <windows.h> for each file, with Clang's vector functions, would take most of the time.
  target_precompile_headers(tl_openssl PRIVATE <winsock2.h> <ws2tcpip.h>)
  target_compile_definitions(tl_openssl PRIVATE __X86INTRIN_H)
  # Its DllMain frees a thread's state when the thread exits.
  add_library(tl_openssl_dllmain OBJECT ${source}/crypto/dllmain.c)
  target_include_directories(tl_openssl_dllmain PRIVATE ${output})
  target_compile_options(tl_openssl_dllmain PRIVATE -w)
endif()

# Only Apple's own SDK has this header. Without it, OpenSSL reads /dev/urandom.
if(APPLE)
  include(CheckIncludeFiles)
  check_include_files("CommonCrypto/CommonCryptoError.h;CommonCrypto/CommonRandom.h"
                      TRIPLINE_APPLE_RANDOM)
  if(NOT TRIPLINE_APPLE_RANDOM)
    target_compile_definitions(tl_openssl PRIVATE OPENSSL_NO_APPLE_CRYPTO_RANDOM)
  endif()
endif()
