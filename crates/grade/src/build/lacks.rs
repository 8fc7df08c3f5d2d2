//! Telling what this machine's toolkit lacks from what a student got wrong. The first is no reason for a zero.

use super::Sources;
use super::emulator_limits::looks_like_cuda;
use crate::Submission;
use gpusort_foreign::source::Outline;

/// What CUDA 12 and 13 dropped, and `kernels/grade/legacy.cuh` does not bring back.
const DROPPED: &str = "clockRate memoryClockRate deviceOverlap kernelExecTimeoutEnabled computeMode maxTexture1DLinear \
    singleToDoublePrecisionPerfRatio cooperativeMultiDeviceLaunch cudaLaunchCooperativeKernelMultiDevice \
    texture cudaBindTexture cudaUnbindTexture cudaThreadGetLimit cudaConfigureCall cudaSetupArgument cudaLaunch \
    cudaMemAdvise cudaMemPrefetchAsync cudaDeviceSetSharedMemConfig";
/// What CUB and Thrust dropped.
const DROPPED_FROM_LIBRARIES: &str = "Sum Max Min Equality LaneId WarpId LaneMaskLt BFE BFI CTA_SYNC \
    CountingInputIterator TransformInputIterator ConstantInputIterator unary_function binary_function identity";
/// How the functions of libraries that a student's own machine may have start.
const LIBRARIES: &str =
    "curand cublas cusparse cufft nvtx nvml cuInit cuCtx cuDevice cuMem omp_ GOMP_ MPI_";

/// Something that a student's own machine may well have.
pub enum Lack {
    Header(String),
    Name(String),
}

impl Lack {
    /// Going by the compiler's `log`.
    pub fn find(log: &str, sources: &Sources) -> Option<Self> {
        let header = log.lines().find_map(|line| {
            line.split_once("fatal error: ")?.1.strip_suffix(": No such file or directory")
        });
        if let Some(header) = header {
            let is_bracketed =
                sources.tokens().any(|token| token.text.contains(&format!("<{header}>")));
            let is_theirs =
                is_bracketed || looks_like_cuda(header) || header.starts_with("helper_");
            return is_theirs.then(|| Self::Header(header.into()));
        }
        let among = |list: &str, word: &str| list.split(' ').any(|known| known == word);
        let errors = log
            .lines()
            .filter(|line| line.contains("error") || line.contains("undefined reference"));
        let name = errors.into_iter().find_map(|line| {
            // Names that the compiler complains of are in quotes.
            let mut words = line
                .split(['"', '`', '\''])
                .skip(1)
                .step_by(2)
                .map(|name| name.split('(').next().unwrap_or(name));
            let is_of_library = ["\"cub", "\"thrust"].iter().any(|library| line.contains(library));
            let is_in_kernel = line.contains("__host__ function(\"cudaDeviceSynchronize");
            let is_linked = line.contains("undefined reference");
            words.find(|word| {
                among(DROPPED, word)
                    || (is_of_library && among(DROPPED_FROM_LIBRARIES, word))
                    || (is_linked && LIBRARIES.split(' ').any(|start| word.starts_with(start)))
                    || (is_in_kernel && *word == "cudaDeviceSynchronize")
            })
        });
        // These two are still there with other arguments, and the error then names neither.
        let changed = ["cudaMemPrefetchAsync", "cudaMemAdvise"]
            .into_iter()
            .find(|name| log.contains("cudaMemLocation") && log.contains(name));
        name.or(changed).map(|name| Self::Name(name.into()))
    }

    /// The submission without what may be all that needs this: the header itself, a `main` that is never called, and
    /// the body of any function that uses the name, but for the `entries`. If one of those calls it, it then fails to link.
    pub fn avoided(&self, submission: &Submission, entries: &[&str]) -> Submission {
        let mut avoided = submission.clone();
        for text in avoided.files.values_mut() {
            let outline = Outline::new(text);
            let mut cuts = Vec::new();
            for function in outline.functions.iter().filter(|it| !entries.contains(&it.name)) {
                let tokens = &outline.tokens[function.tokens.clone()];
                let uses_it = matches!(self, Self::Name(name) if tokens.iter().any(|token| token.text == name));
                let body = tokens.iter().find(|token| token.text == "{").zip(tokens.last());
                let body = body.filter(|_| uses_it || function.name == "main");
                cuts.extend(body.map(|(first, last)| (first.start..last.end(), ";")));
            }
            if let Self::Header(header) = self {
                // What courses want from this one of CUDA's samples is `checkCudaErrors`.
                let stand_in =
                    if header.ends_with("helper_cuda.h") { "#include <utils.h>" } else { "" };
                let includes = outline
                    .tokens
                    .iter()
                    .filter(|token| token.text.starts_with('#') && token.text.contains(header));
                cuts.extend(includes.map(|token| (token.start..token.end(), stand_in)));
            }
            // Every line keeps its number.
            let mut kept = String::new();
            for (at, c) in text.char_indices() {
                let cut = cuts.iter().find(|cut| cut.0.contains(&at));
                kept.extend(cut.filter(|cut| cut.0.start == at).map(|cut| cut.1));
                kept.extend(Some(c).filter(|&c| c == '\n' || cut.is_none()));
            }
            *text = kept;
        }
        avoided
    }
}

impl std::fmt::Display for Lack {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Header(header) => write!(f, "it includes {header}, which is not installed here"),
            Self::Name(name) => write!(
                f,
                "it uses {name} as another toolkit or library has it, and this machine's does not"
            ),
        }
    }
}
