//! Branches, loops, calls and arrays, none of which AGAL has.

use crate::compare::{assert_agrees, assert_bodies_agree, function};

#[test]
fn branches() {
    assert_bodies_agree(&[
        "if (a.x > b.x) { a.yz = b.zy; } else if (a.y < 0.0 && b.y < 1.0) { return b; } else { a *= 2.0; } return a;",
        "switch (int(a.x)) { case 0: b.x = 9.0; case -1: case 2: b.y = 8.0; break; case 3: return a; default: b = -b; }
         return b;",
        "if (u.count == 2) { if (a.x < 0.0) return a; b += 1.0; } if (a.x < 0.0) b = -b; return b;",
    ]);
}

#[test]
fn what_is_not_a_number_stays_in_the_branch_that_is_not_taken() {
    assert_bodies_agree(&[
        "return vec4(a.x > 0.0 ? sqrt(a.x) : 1.0, a.y != 0.0 ? 1.0 / a.y : b.y, a.z <= 0.0 ? 0.0 : log(a.z), 1.0);",
        "vec2 z = a.xy; float n = 0.0;
         for (int i = 0; i < 16; i++) { if (dot(z, z) > 4.0) break; z = vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + 3.0; n++; }
         return vec4(z, n, 0.0);",
    ]);
}

#[test]
fn loops() {
    assert_bodies_agree(&[
        "for (int i = 0; i < 3; i++) a += u.lights[i].power * vec4(u.lights[i].position, i); return a;",
        "int i; for (i = 0; i < 8; i++) { if (i >= u.count + int(a.x)) break; if (a.y > float(i)) continue; b += 1.0; }
         return b * float(i);",
        "for (int i = 0; i < 3; i++) for (int j = 0; j <= i; j++) { a.x += b[j]; if (a.x > 2.0) return vec4(i, j, a.xy); }
         return a;",
        "float t = 0.0; do { t += 0.25; a = a.yzwx + t; } while (t < 1.0 && a.x < 2.0); return a;",
    ]);
}

#[test]
fn arrays_and_structs() {
    assert_bodies_agree(&[
        "float list[4] = float[](a.x, a.y, b.x, 7.0); int at = int(abs(a.z) * 0.9); list[3 - at] += b.w;
         return vec4(list[at], list[0], list[3], b[at]);",
        "Light two[2] = Light[](u.lights[2], Light(a.xyz, 1.0)); two[int(a.w > 0.0)].position[int(abs(b.x) * 0.7)] = 5.0;
         return vec4(two[0].position + two[1].position, two[int(b.y > 0.0)].power);",
        "int at = int(abs(a.x) * 0.7); return vec4(u.bones[at] * b + u.lights[at].position, u.palette[u.count].y + u.gain);",
        "return u.view[int(abs(a.x) * 0.9)] + u.palette[int(abs(a.y) * 0.9)][int(abs(a.z) * 0.9)] + u.palette[1];",
    ]);
}

#[test]
fn calls() {
    let helpers = "float calls = 0.0;
        bool shrink(inout vec4 v, out float rest) { calls++; rest = v.w; if (v.x < 0.0) return false; v -= 1.0; return true; }";
    let body =
        "float rest; if (shrink(a, rest) && shrink(a, rest) || shrink(b, rest)) b += a; return b + calls * rest;";
    assert_agrees(&format!("{helpers}\n{}", function(body)));
}
