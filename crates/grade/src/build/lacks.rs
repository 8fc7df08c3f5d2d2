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

    /// The submission without what may be all that needs this: the header itself, and a `main` that is never called.
    pub fn avoided(&self, submission: &Submission, keeps_main: bool) -> Submission {
        let mut avoided = submission.clone();
        for text in avoided.files.values_mut() {
            let outline = Outline::new(text);
            let main = outline.function("main").filter(|_| !keeps_main);
            let main = main.map(|main| {
                outline.tokens[main.tokens.start].start..outline.tokens[main.tokens.end - 1].end()
            });
            let is_include = |text: &str| matches!(self, Self::Header(header) if text.starts_with('#') && text.contains(header));
            let includes = outline.tokens.iter().filter(|token| is_include(token.text));
            let cuts = Vec::from_iter(includes.map(|token| token.start..token.end()).chain(main));
            // Every line keeps its number.
            let is_cut = |at: usize, c: char| c != '\n' && cuts.iter().any(|cut| cut.contains(&at));
            *text = text.char_indices().filter(|&(at, c)| !is_cut(at, c)).map(|(_, c)| c).collect();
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
