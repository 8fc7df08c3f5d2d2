//! The entry points that courses ask for.

use crate::source::Outline;
use gpusort_keys::{KeyType, ValueType};
use serde::{Deserialize, Serialize};

/// The form of the function that a submission defines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Entry {
    /// From one device array into another.
    U32,
    /// In place, on the device.
    F32,
    /// Keys and values, stably, into other device arrays. The input may be overwritten.
    Pairs,
    /// In place, in host memory.
    U64Host,
}

impl Entry {
    /// Every form.
    pub const ALL: &[Self] = &[Self::U32, Self::F32, Self::Pairs, Self::U64Host];

    /// Its name in flags and assignments.
    pub fn name(self) -> &'static str {
        match self {
            Self::U32 => "u32",
            Self::F32 => "f32",
            Self::Pairs => "pairs",
            Self::U64Host => "u64-host",
        }
    }

    /// The function's usual name.
    pub fn function(self) -> &'static str {
        match self {
            Self::U32 | Self::F32 => "solve",
            Self::Pairs => "your_sort",
            Self::U64Host => "psort",
        }
    }

    /// The C++ declaration of such a function.
    pub fn signature(self, function: &str) -> String {
        let parameters = match self {
            Self::U32 => "const unsigned* in, unsigned* out, int n",
            Self::F32 => "float* data, int n",
            Self::Pairs => {
                "unsigned* inKeys, unsigned* inVals, unsigned* outKeys, unsigned* outVals, size_t n"
            }
            Self::U64Host => "int n, unsigned long long* data",
        };
        format!("void {function}({parameters})")
    }

    /// The type of the keys.
    pub fn key(self) -> KeyType {
        match self {
            Self::U32 | Self::Pairs => KeyType::U32,
            Self::F32 => KeyType::F32,
            Self::U64Host => KeyType::U64,
        }
    }

    /// The type of the values.
    pub fn value(self) -> ValueType {
        if self == Self::Pairs { ValueType::U32 } else { ValueType::None }
    }

    /// Whether the result takes the input's place. If not, its arrays follow the input's.
    pub fn is_in_place(self) -> bool {
        matches!(self, Self::F32 | Self::U64Host)
    }

    /// The form that the source `text` defines, if any.
    pub fn detect(text: &str) -> Option<Self> {
        let outline = Outline::new(text);
        let defines = |entry: &Self| {
            let parameters = entry.signature("").split(',').count();
            outline
                .functions
                .iter()
                .any(|found| found.name == entry.function() && found.parameters == parameters)
        };
        // A `solve` may be the helper of another course's entry point.
        [Self::Pairs, Self::U64Host, Self::U32, Self::F32].into_iter().find(defines)
    }

    /// Source that defines `gpusort_call(arrays, n)`, to follow `grade/entry.cuh` and a submission.
    pub fn caller(self, function: &str) -> String {
        let array = |index: usize| format!("gpusort_u32(gpusort_arrays[{index}])");
        let arguments = match self {
            Self::U32 => format!("{}, {}, gpusort_int(gpusort_n)", array(0), array(1)),
            Self::F32 => "gpusort_f32(gpusort_arrays[0]), gpusort_int(gpusort_n)".into(),
            Self::Pairs => format!("{}, gpusort_n", [0, 1, 2, 3].map(array).join(", ")),
            Self::U64Host => "gpusort_int(gpusort_n), gpusort_u64(gpusort_arrays[0])".into(),
        };
        format!(
            "\n#line 1 \"the call of {}\"\n\
             GPUSORT_EXPORT void gpusort_call(void** gpusort_arrays, gpusort_size gpusort_n) {{\n    {function}({arguments});\n}}\n",
            self.signature(function)
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_is_detected_with_either_linkage() {
        for &entry in Entry::ALL {
            let signature = entry.signature(entry.function());
            for linkage in ["", "extern \"C\" "] {
                assert_eq!(Entry::detect(&format!("{linkage}{signature} {{}}")), Some(entry));
            }
            assert_eq!(Entry::detect(&format!("{signature};\n// {signature} {{}}")), None);
        }
    }
}
