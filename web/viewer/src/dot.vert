#version 300 es
uniform mat4 clip_from_world;
uniform float focal_px;
uniform float cutaway;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 radius;
layout(location = 2) in vec4 own_color;
flat out vec4 color;

void main() {
  gl_Position = clip_from_world * vec4(position, 1.0);
  gl_PointSize = 2.0 * clamp(radius.x * focal_px / gl_Position.w, 0.71, 32.0);
  if (gl_Position.w < cutaway && position.z > 0.0) gl_Position = vec4(0.0, 0.0, 2.0, 1.0);
  color = own_color;
}
