// Blocks of stone, laid out in world space so that walls of any size need no texture or UVs.
shader_type spatial;

uniform vec3 color : source_color = vec3(0.45, 0.43, 0.46);
uniform vec2 block_size = vec2(1.0, 0.5);

varying vec3 place;
varying vec3 facing;

float hash(vec2 cell) {
	return fract(sin(dot(cell, vec2(41.3, 17.9))) * 9731.7);
}

void vertex() {
	place = (MODEL_MATRIX * vec4(VERTEX, 1.0)).xyz;
	facing = abs(mat3(MODEL_MATRIX) * NORMAL);
}

void fragment() {
	vec2 at = (facing.y > 0.5 ? place.xz : facing.x > 0.5 ? place.zy : place.xy) / block_size;
	at.x += 0.5 * floor(at.y);
	vec2 to_edge = (0.5 - abs(fract(at) - 0.5)) * block_size;
	float edge = min(to_edge.x, to_edge.y);
	float shade = mix(0.75, 1.1, hash(floor(at))) * mix(0.85, 1.0, smoothstep(0.0, 0.12, edge));
	ALBEDO = color * shade * mix(0.35, 1.0, smoothstep(0.005, 0.035, edge));
	ROUGHNESS = 0.9;
}
