//! Runs an OpenCL kernel as a host for clspv would: it knows nothing of the module but its reflection.

use crate::Module;
use crate::vulkan::{Bound, Plan};

/// How an image's four channels are stored, by OpenCL's numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Channels {
    Normalised8 = 0x10D2,
    Signed8 = 0x10D7,
    Signed32 = 0x10D9,
    Unsigned8 = 0x10DA,
    Unsigned32 = 0x10DC,
    Float = 0x10DE,
}

const RGBA: u32 = 0x10B5;

#[derive(Clone)]
pub struct Image {
    pub channels: Channels,
    /// One number for each dimension.
    pub size: Vec<u32>,
    /// `None` unless it is an array.
    pub layers: Option<u32>,
    pub bytes: Vec<u8>,
}

#[derive(Clone)]
pub enum Argument {
    Buffer(Vec<u8>),
    Data(Vec<u8>),
    /// So many bytes.
    Local(u32),
    Image(Image),
    /// By the bits that a literal one would have.
    Sampler(u32),
}

#[derive(Clone, Default)]
pub struct Launch {
    pub kernel: String,
    pub arguments: Vec<Argument>,
    /// One number for each dimension.
    pub global_size: Vec<u32>,
    /// Where it is empty, the kernel's own or else 1.
    pub local_size: Vec<u32>,
    pub offset: Vec<u32>,
}

fn padded(numbers: &[u32], rest: u32) -> [u32; 3] {
    [0, 1, 2].map(|axis| numbers.get(axis).copied().unwrap_or(rest))
}

fn write(block: &mut Vec<u8>, offset: Option<u32>, bytes: &[u8]) {
    let start = offset.unwrap_or(0) as usize;
    block.resize(block.len().max((start + bytes.len()).next_multiple_of(4)), 0);
    block[start..start + bytes.len()].copy_from_slice(bytes);
}

impl Launch {
    /// What each argument holds afterwards. That is nothing, but for buffers and images.
    pub fn run(&self, module: &Module) -> Result<Vec<Vec<u8>>, String> {
        let reflection = module.reflect().clspv.ok_or("the module describes no kernels")?;
        let kernel = reflection.kernels.iter().find(|it| it.name == self.kernel).ok_or("there is no such kernel")?;
        let local = match &kernel.required_workgroup_size {
            Some(required) if !self.local_size.is_empty() && padded(&self.local_size, 1) != required[..] => {
                return Err(format!("the kernel needs work-groups of {required:?}"));
            }
            required => padded(required.as_ref().unwrap_or(&self.local_size), 1),
        };
        let global = padded(&self.global_size, 1);
        if (0..3).any(|axis| !global[axis].is_multiple_of(local[axis])) {
            return Err("Vulkan only runs whole work-groups".into());
        }
        let mut plan = Plan { workgroups: [0, 1, 2].map(|axis| global[axis] / local[axis]), ..Plan::default() };
        for constant in &reflection.spec_constants {
            let axis = ["_x", "_y", "_z"].iter().position(|end| constant.name.ends_with(end));
            let value = match (constant.name.as_str(), axis) {
                (name, Some(axis)) if name.starts_with("workgroup_size") => local[axis],
                (_, Some(axis)) => padded(&self.offset, 0)[axis],
                ("work_dim", _) => self.global_size.len() as u32,
                _ => crate::subgroup_size(),
            };
            plan.specialisation.push((constant.id, value.to_le_bytes().into()));
        }
        for sampler in &reflection.samplers {
            plan.bound.insert((sampler.set, sampler.binding), Bound::Sampler(sampler.bits));
        }
        let mut places = vec![None; self.arguments.len()];
        for described in kernel.arguments.iter().chain(&kernel.image_formats) {
            let given = self.arguments.get(described.ordinal as usize).ok_or("an argument is missing")?;
            let (place, kind) = (described.set.zip(described.binding), described.kind);
            let data = match (kind, given) {
                ("pod" | "pod_ubo" | "pod_pushconstant", Argument::Data(bytes))
                    if Some(bytes.len() as u32) == described.size =>
                {
                    bytes.clone()
                }
                ("channel_order", Argument::Image(_)) => RGBA.to_le_bytes().into(),
                ("channel_data_type", Argument::Image(image)) => (image.channels as u32).to_le_bytes().into(),
                ("local", Argument::Local(bytes)) => {
                    let (id, size) = described.length_id.zip(described.size).ok_or("a local argument has no size")?;
                    plan.specialisation.push((id, bytes.div_ceil(size).to_le_bytes().into()));
                    continue;
                }
                _ => {
                    let bound =
                        descriptor(kind, given).ok_or_else(|| format!("`{}` needs a {kind}", described.name))?;
                    plan.bound.insert(place.ok_or("an argument has no binding")?, bound);
                    places[described.ordinal as usize] = place;
                    continue;
                }
            };
            let empty = || Bound::Buffer { is_uniform: kind != "pod", bytes: Vec::new() };
            match place.map(|place| plan.bound.entry(place).or_insert_with(empty)) {
                Some(Bound::Buffer { bytes, .. }) => write(bytes, described.offset, &data),
                Some(_) => return Err("plain data share a binding with something else".into()),
                None => write(&mut plan.push_constants, described.offset, &data),
            }
        }
        let mut after = plan.run(module, &self.kernel).map_err(|error| format!("the driver failed: {error}"))?;
        Ok(places.into_iter().map(|place| place.and_then(|place| after.remove(&place)).unwrap_or_default()).collect())
    }
}

fn descriptor(kind: &str, given: &Argument) -> Option<Bound> {
    Some(match (kind, given.clone()) {
        ("buffer", Argument::Buffer(bytes)) => Bound::Buffer { is_uniform: false, bytes },
        ("ro_image" | "wo_image", Argument::Image(image)) => Bound::Image { is_storage: kind == "wo_image", image },
        ("uniform_texel_buffer" | "storage_texel_buffer", Argument::Image(image)) => {
            Bound::Texels { is_storage: kind == "storage_texel_buffer", image }
        }
        ("sampler", Argument::Sampler(bits)) => Bound::Sampler(bits),
        _ => return None,
    })
}
