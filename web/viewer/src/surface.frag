#version 300 es
// As shading.rs in leeway-raster, which names the numbers. A browser test compares the two pictures.
precision highp float;
uniform sampler2D colors;
uniform highp sampler2D nearness;
uniform vec3 light;
uniform bool is_lit;
uniform float veiled;
uniform float margin;
centroid in vec4 color;
centroid in vec3 normal;
in vec3 to_eye;
in vec3 in_texture;
in vec3 in_veil;
out vec4 pixel;

void main() {
  pixel = color * textureLod(colors, in_texture.xy / in_texture.z, 0.0);
  if (is_lit) {
    vec3 n = normalize(normal), e = normalize(to_eye);
    float key = max(0.3 + 0.7 * dot(n, light), 0.0);
    float brightness = 0.36 + 0.1 * n.z + 0.42 * key + 0.16 * max(dot(n, e), 0.0);
    pixel.rgb = pixel.rgb * brightness + 0.18 * pow(max(dot(n, normalize(light + e)), 0.0), 32.0);
  }
  if (veiled > 0.0) {
    vec2 place = in_veil.xy / in_veil.z;
    float near = place == clamp(place, 0.0, 1.0) ? textureLod(nearness, place, 0.0).r : 0.0;
    float behind = smoothstep(margin, 2.0 * margin, in_veil.z * near - 1.0);
    pixel.a *= 1.0 - veiled * max(behind, 1.0 - smoothstep(0.45, 0.9, in_veil.z));
  }
}
