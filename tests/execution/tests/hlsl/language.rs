//! Functions, classes, namespaces and templates.

use execution::Shader;

use super::emits;
use crate::support::{Case, pack};

#[test]
fn arguments_are_copied_in_and_out() {
    let source = "
        static int calls;
        int next() { static int last = inputs[0] + calls; calls++; return last++; }
        void split(float value, out int whole, inout float2 rest, int scale = next()) { whole = value * scale; rest += 0.5; }
        int kind(int) { return 1; }
        int kind(float) { return 2; }
        int kind(float3) { return 3; }
        int kind(half) { return 4; }
        [numthreads(1, 1, 1)] void main() {
            float whole; int3 rest = 3;
            split(1.5, whole, rest.zx); emit(whole); emit(rest.z);
            split(1.5, whole, rest.xy); emit(whole);
            emit(kind(1)); emit(kind(1.0)); emit(kind(rest)); emit(kind(1.0h)); emit(kind(2u)); emit(kind((float4)0));
        }";
    emits(source, &[10], &[15, 3, 16, 1, 2, 3, 4, 1, 3]).check();
}

#[test]
fn classes_inherit_and_overload_operators() {
    let source = "
        namespace shapes {
            static const int SIDES = 4;
            struct Base { int size; int area() { return size * size; } void grow(int by) { size += by; } };
            struct Box : Base {
                int height;
                static int made;
                static Box of(int size) { Box box = { size, SIDES }; made++; return box; }
                int area() { return Base::area() * height; }
                Box operator+(Box other) { Box sum = this; sum.grow(other.size); return sum; }
                int operator[](int at) { return at ? height : size; }
                int operator()(int by) { return area() * by; }
            };
            int Box::made = 100;
            int flat(Base base) { return base.area(); }
        }
        using namespace shapes;
        enum class Axis : uint { X = 2, Y };
        typedef shapes::Box Boxes[2];
        [numthreads(1, 1, 1)] void main() {
            Boxes boxes = { Box::of(inputs[0]), Box::of(1) };
            boxes[1].grow(1);
            Box sum = boxes[0] + boxes[1];
            emit(sum.area()); emit(flat(sum)); emit(sum[1]); emit(sum(2)); emit(Box::made); emit((int)Axis::Y);
            struct Local { int n; int twice() { return n * 2; } } local = { sum.Base::area() };
            emit(local.twice());
        }";
    emits(source, &[3], &[100, 25, 4, 200, 102, 3, 50]).check();
}

#[test]
fn templates_are_deduced_and_specialised() {
    let source = "
        template<int N> struct Factorial { static const int value = N * Factorial<N - 1>::value; };
        template<> struct Factorial<0> { static const int value = 1; };
        template<typename T> struct Width { static const int value = 1; };
        template<typename T, int N> struct Width<vector<T, N> > { static const int value = N; };
        template<typename T, uint N = 2> struct Stack {
            T items[N]; uint count;
            void push(T item) { items[count++] = item; }
            T top();
            template<typename U> U total() { U sum = 0; for (uint i = 0; i < count; i++) sum += items[i]; return sum; }
        };
        template<typename T, uint N> T Stack<T, N>::top() { return items[count - 1]; }
        template<typename T> using Short = Stack<T, 3>;
        template<typename T> T half_of(T x) { return x / 2; }
        template<> bool half_of<bool>(bool x) { return !x; }
        template<typename T, int N> int length_of(T list[N]) { return N; }
        template<typename T> int area(T shape) { return shape.side * T::SCALE; }
        struct Square { int side; static const int SCALE = 7; };
        static Short<float> numbers;
        [numthreads(1, 1, 1)] void main() {
            emit(Factorial<5>::value); emit(Width<float3>::value); emit(Width<Square>::value);
            numbers.push(1.5); numbers.push(inputs[0] + 0.5);
            emit(numbers.top() * 2); emit(numbers.total<int>()); emit(numbers.total<float>()); emit(length_of(numbers.items));
            emit(half_of(inputs[0]) * 2); emit(half_of<float>(inputs[0]) * 2); emit(half_of(false));
            Square square = { 2 };
            emit(area(square));
        }";
    emits(source, &[3], &[120, 3, 1, 7, 4, 5, 3, 2, 3, 1, 14]).check();
}

#[test]
fn only_2021_skips_operands_and_ends_a_loop_s_variable() {
    let source = "
        RWStructuredBuffer<int> outputs;
        [numthreads(1, 1, 1)] void main() {
            int count = 0, i = 9;
            bool never = count > 0;
            bool both = never && ++count;
            int chosen = never ? ++count : 0;
            { for (int i = 0; i < 3; i++) {} outputs[1] = i; }
            outputs[0] = count;
        }";
    for (standard, expected) in [("2021", [0, 9]), ("2018", [2, 3])] {
        let options = ide::SourceOptions { std: Some(standard.into()), ..Default::default() };
        Case::new(Shader::new("hlsl", source).with(options)).output(pack(expected)).check();
    }
}

#[test]
fn specialisation_constants_reach_the_code() {
    let source = "
        [[vk::constant_id(3)]] const int scale = 1;
        static const int doubled = scale * 2;
        [numthreads(1, 1, 1)] void main() { emit(doubled + inputs[0]); }";
    emits(source, &[1], &[15]).specialise(3, 7).check();
}

#[test]
fn an_inner_class_sees_the_whole_of_the_outer() {
    let source = "
        struct Outer {
            struct Inner { int read(Outer whole) { return whole.weight + 1; } };
            int weight;
        };
        [numthreads(1, 1, 1)] void main() {
            Outer outer = { inputs[0] };
            Outer::Inner inner;
            emit(inner.read(outer));
        }";
    emits(source, &[10], &[11]).check();
}
