# A project that uses an installed libincload. Give its prefix if that is not a standard one:
#   cmake -S examples/cmake -B build-cmake -DCMAKE_PREFIX_PATH=/opt/incload
cmake_minimum_required(VERSION 3.16)
project(incload_consumer C CXX)

find_package(PkgConfig REQUIRED)
pkg_check_modules(incload REQUIRED IMPORTED_TARGET incload>=1.0)

add_executable(upsert ../upsert.c)
target_link_libraries(upsert PRIVATE PkgConfig::incload)

add_executable(raii ../raii.cpp)
target_compile_features(raii PRIVATE cxx_std_17)
target_link_libraries(raii PRIVATE PkgConfig::incload)
