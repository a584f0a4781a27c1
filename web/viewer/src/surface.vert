#version 300 es
uniform mat4 clip_from_world;
uniform mat4 world_from_model;
uniform mat4 texture_from_model;
uniform mat4 veil_from_world;
uniform vec3 eye;
uniform vec4 tint;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 own_normal;
layout(location = 2) in vec4 own_color;
// A thin triangle may cover a pixel's edge and not its middle, where these would be far out of range.
centroid out vec4 color;
centroid out vec3 normal;
out vec3 to_eye;
out vec3 in_texture;
out vec3 in_veil;

void main() {
  vec4 world = world_from_model * vec4(position, 1.0);
  gl_Position = clip_from_world * world;
  color = own_color * tint;
  normal = mat3(world_from_model) * own_normal;
  to_eye = eye - world.xyz;
  in_texture = (texture_from_model * vec4(position, 1.0)).xyw;
  in_veil = (veil_from_world * world).xyw;
}
