// result must become source. Unless the load is moved out of the loop, lavapipe stores 0.
#version 460
layout(binding = 0) buffer B { int result; int source; uint again; };
void main() {
  int x;
  uint i = 0u;
  bool more;
  do {
    x = source;
    more = again == 0u;
  } while (++i < 2u && more);
  result = x;
}
