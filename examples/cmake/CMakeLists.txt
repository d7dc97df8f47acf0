# Compiles GLSL with glslang and optimizes it with shaderopt, which takes spirv-opt's flags.
#
#   cmake -S examples/cmake -B build/cmake -G Ninja -DSHADEROPT=$PWD/bin/shaderopt
#   cmake --build build/cmake
cmake_minimum_required(VERSION 3.20)
project(shaders LANGUAGES NONE)

find_program(GLSLANG NAMES glslang glslangValidator REQUIRED)
find_program(SHADEROPT shaderopt REQUIRED)

function(add_shaders target)
  foreach(source IN LISTS ARGN)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source FILENAME name)
    add_custom_command(
      OUTPUT ${name}.spv
      BYPRODUCTS ${name}.raw.spv
      COMMAND ${GLSLANG} -V --quiet --target-env vulkan1.1 ${source} -o ${name}.raw.spv
      COMMAND ${SHADEROPT} -Os --strip-debug --target-env=vulkan1.1 ${name}.raw.spv -o ${name}.spv
      DEPENDS ${source} ${SHADEROPT}
      VERBATIM)
    list(APPEND outputs ${name}.spv)
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${outputs})
endfunction()

add_shaders(shaders ../shaders/raymarch.frag)
