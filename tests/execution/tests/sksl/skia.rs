//! Draws in real Skia, through `tests/skia/render.ts`.

use std::process::Command;

use execution::Texel;

use super::{SIDE, image};

#[derive(Clone)]
pub struct Layer {
    pub shader: String,
    /// Packed with no padding.
    pub uniforms: Vec<f32>,
    /// The name of a blend mode, or the source of a blender.
    pub blend: String,
}

impl Layer {
    pub fn of(shader: &str) -> Layer {
        Layer { shader: shader.to_owned(), uniforms: Vec::new(), blend: "Src".to_owned() }
    }

    fn json(&self) -> String {
        let (Layer { shader, uniforms, blend }, children) = (self, self.shader.matches("uniform shader").count());
        format!(r#"{{"shader": {shader:?}, "uniforms": {uniforms:?}, "children": {children}, "blend": {blend:?}}}"#)
    }
}

/// One picture for each list of layers.
pub fn render(jobs: &[Vec<Layer>]) -> Vec<Vec<Texel>> {
    let job = |layers: &Vec<Layer>| {
        let layers: Vec<_> = layers.iter().map(Layer::json).collect();
        format!(r#"{{"side": {SIDE}, "image": {:?}, "layers": [{}]}}"#, image().as_flattened(), layers.join(", "))
    };
    let output = Command::new("node")
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/../skia/render.ts"))
        .arg(format!("[{}]", jobs.iter().map(job).collect::<Vec<_>>().join(", ")))
        .output()
        .expect("node, which scripts/test installs");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let picture = |line: &str| {
        let numbers: Vec<f32> = line.split(' ').map(|number| number.parse().unwrap()).collect();
        numbers.as_chunks().0.to_vec()
    };
    let pictures: Vec<_> = String::from_utf8(output.stdout).unwrap().lines().map(picture).collect();
    assert_eq!(pictures.len(), jobs.len());
    pictures
}
