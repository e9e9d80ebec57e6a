//! A kernel as an entry point: its arguments come from descriptors and push constants.

use ir::{Id, Member};
use sema::opencl::kernels::{Argument, Cluster};
use sema::qualifiers::Flags;
use sema::types::{Length, Scalar, Ty};
use spirv::{Decoration, ExecutionModel, StorageClass};

use super::Unit;
use super::addresses::Address;
use super::calls::Callee;
use super::emitter::{Emitter, Value};
use super::facts::{Home, ObjectId};
use super::objects::Root;
use super::types::held;

impl Emitter<'_> {
    pub fn kernel(mut self) -> Unit {
        let kernel = self.kernel;
        let Some((body, signature, _)) = self.definition(&kernel.signature) else {
            self.unexpected("a kernel that has no body");
            return self.finish();
        };
        let name = signature.name.as_str();
        let callee =
            Callee { name, key: String::new(), body, parameters: &[], result: Ty::void(), at: Some(signature.at) };
        let mut objects = Vec::new();
        let function = self.in_function(name, &callee, &[], |emitter, _| {
            emitter.declare_cluster();
            let arguments: Vec<Value> = (0..kernel.arguments.len()).map(|index| emitter.argument(index)).collect();
            objects.extend(0..emitter.object_count);
            emitter.pass(arguments);
        });
        self.locate(signature.at);
        let interface = self.declare_arguments(&objects);
        self.b.entry_point(ExecutionModel::GLCompute, function, name, &interface);
        self.declare_size(function);
        self.describe_kernel(function);
        self.finish()
    }

    /// The plain arguments, with where they lie.
    fn data_arguments(&self) -> impl Iterator<Item = (usize, Cluster, u32, u32)> + use<'_> {
        self.kernel.arguments.iter().enumerate().filter_map(|(index, argument)| match *argument {
            Argument::Data { cluster, offset, size } => Some((index, cluster, offset, size)),
            _ => None,
        })
    }

    fn cluster_kind(&self) -> Cluster {
        self.data_arguments().next().map_or(Cluster::PushConstants, |(_, cluster, ..)| cluster)
    }

    /// Where the answer to a question about an image lies, after the plain arguments.
    pub fn channel_query_place(&self, query: usize) -> (Cluster, u32) {
        let end = self.data_arguments().last().map_or(0, |(.., offset, size)| offset + size.max(1));
        (self.cluster_kind(), end.next_multiple_of(4) + 4 * query as u32)
    }

    fn cluster_class(&self) -> StorageClass {
        match self.cluster_kind() {
            Cluster::PushConstants => StorageClass::PushConstant,
            Cluster::Uniform(_) => StorageClass::Uniform,
            Cluster::Storage(_) => StorageClass::StorageBuffer,
        }
    }

    fn declare_cluster(&mut self) {
        let parameters = &self.kernel.signature.parameters;
        let data =
            self.data_arguments().map(|(index, _, at, _)| (parameters[index].name.as_str(), parameters[index].ty, at));
        let queries =
            (0..self.facts.channel_queries.len()).map(|it| ("", Scalar::U32.ty(), self.channel_query_place(it).1));
        let fields: Vec<_> = data.chain(queries).collect();
        let members: Vec<Member> =
            fields.into_iter().map(|(name, ty, offset)| self.member(name, ty, Some(offset))).collect();
        if members.is_empty() {
            return;
        }
        let (name, symbol) = (format!("{}.arguments", self.kernel.signature.name), self.symbol("arguments"));
        let (block, class) = (self.block_type(&name, &members), self.cluster_class());
        self.cluster = self.b.global_variable(&symbol, class, block, None);
        self.b.name(self.cluster, &name);
        if let Cluster::Uniform(binding) | Cluster::Storage(binding) = self.cluster_kind() {
            self.bind(self.cluster, self.shared.set, binding);
        }
    }

    fn cluster_member(&mut self, member: usize, ty: Ty) -> Id {
        let indices = vec![self.word(member as i64)];
        self.load_part(&Root { variable: self.cluster, class: self.cluster_class(), indices, ty: held(ty) }, false)
    }

    pub fn channel_answer(&mut self, query: usize) -> Id {
        if matches!(self.cluster_kind(), Cluster::Storage(_)) {
            return self.unsupported("asking for an image's format, with plain arguments that need a storage buffer,");
        }
        self.cluster_member(self.data_arguments().count() + query, Scalar::U32.ty())
    }

    fn argument(&mut self, index: usize) -> Value {
        let parameter = &self.kernel.signature.parameters[index];
        let (pointee, home) = match self.kernel.arguments[index] {
            Argument::Buffer { binding, pointee } => (pointee, Home::Buffer { binding }),
            Argument::Local { length_id, pointee } => (pointee, Home::Workgroup { length_id: Some(length_id) }),
            Argument::Image { .. } | Argument::Sampler { .. } => return Value::Argument(index),
            Argument::Data { .. } => {
                let member = self.data_arguments().take_while(|(earlier, ..)| *earlier < index).count();
                return Value::Data(self.cluster_member(member, parameter.ty));
            }
        };
        let space = parameter.ty.pointer().map_or(Flags::GLOBAL_SPACE, |pointer| pointer.space());
        Value::Pointer(Address::of(self.new_object(parameter.name, Ty::array(pointee, Length::Unsized), space, home)))
    }

    /// Every argument has a variable, used or not. It gives those that the entry point must list.
    fn declare_arguments(&mut self, objects: &[ObjectId]) -> Vec<Id> {
        let mut variables = Vec::from_iter((self.cluster != ir::NO_ID).then_some(self.cluster));
        for &object in objects {
            let variable = self.root(object, false).variable;
            if self.orders_buffers && self.facts.objects[object].space == Flags::GLOBAL_SPACE {
                self.b.decorate(variable, Decoration::Coherent, &[]);
            }
            variables.push(variable);
        }
        for (index, argument) in self.kernel.arguments.iter().enumerate() {
            match argument {
                Argument::Image { .. } => variables.push(self.image_variable(index, None).0),
                Argument::Sampler { .. } => variables.push(self.sampler_variable(&Value::Argument(index))),
                _ => {}
            }
        }
        variables
    }
}
