#version 300 es
precision mediump float;
flat in vec4 color;
out vec4 pixel;

void main() {
  if (distance(gl_PointCoord, vec2(0.5)) > 0.5) discard;
  pixel = color;
}
