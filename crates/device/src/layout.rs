//! Sizes that the host and every kind of device agree on.

/// Every buffer starts at a multiple of this, which is the widest access that a kernel makes.
pub const ALIGNMENT: usize = 16;

/// What a kernel's `EXPORT_KERNEL` line says.
#[derive(Debug, Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Shape {
    pub threads: u32,
    pub shared_bytes: u32,
}
