//! Images to and from PNG. A picture holds level 0, with the layers one below another. Numbers
//! keep their meaning, so no gamma is applied.

use std::io::Cursor;

use png::{BitDepth, ColorType, Transformations};
use spv2ir_ir::Scalar;

use crate::dispatch::{Channel, TexelLayout, Texels};

pub const MAGIC: &[u8] = b"\x89PNG";

pub struct Picture {
    pub size: [u32; 2],
    channels: usize,
    /// The bytes of a channel, which are big-endian.
    depth: usize,
    /// What the decoder has multiplied a grey of fewer than 8 bits by.
    stretch: f64,
    bytes: Vec<u8>,
}

impl Picture {
    /// Decodes a file whose pixels take at most `room` bytes.
    pub fn read(file: &[u8], room: u64) -> Result<Self, String> {
        let damaged = |error| format!("it is no valid PNG file: {error}");
        let mut decoder = png::Decoder::new(Cursor::new(file));
        decoder.set_transformations(Transformations::EXPAND);
        let mut reader = decoder.read_info().map_err(damaged)?;
        let stretch = match (reader.info().color_type, reader.info().bit_depth as u8) {
            (ColorType::Grayscale, bits @ ..8) => f64::from(255u8 / ((1u8 << bits) - 1)),
            _ => 1.0,
        };
        let size = reader.output_buffer_size().filter(|&size| size as u64 <= room);
        let mut bytes = vec![0; size.ok_or("its pixels are over the memory limit")?];
        let frame = reader.next_frame(&mut bytes).map_err(damaged)?;
        let (channels, depth) = (frame.color_type.samples(), frame.bit_depth as usize / 8);
        Ok(Self { size: [frame.width, frame.height], channels, depth, stretch, bytes })
    }

    pub fn has_16_bits(&self) -> bool {
        self.depth == 2
    }

    fn white(&self) -> f64 {
        if self.has_16_bits() { 65535.0 } else { 255.0 }
    }

    /// Red, green, blue and alpha, from 0 to [`Self::white`].
    fn pixel(&self, number: usize) -> [f64; 4] {
        let channel = |index: usize| {
            let bytes = &self.bytes[(number * self.channels + index) * self.depth..][..self.depth];
            bytes.iter().fold(0.0, |value, &byte| value * 256.0 + f64::from(byte))
        };
        let alpha =
            if self.channels.is_multiple_of(2) { channel(self.channels - 1) } else { self.white() };
        let [red, green, blue] = if self.channels < 3 { [0; 3] } else { [0, 1, 2] }.map(channel);
        [red, green, blue, alpha]
    }

    /// The bytes of an image whose level 0 is the picture. A texel of any other level is the mean
    /// of the pixels that it covers.
    pub fn texels(&self, image: &Texels, layout: TexelLayout) -> Result<Vec<u8>, String> {
        let needed = stacked(image);
        if needed != self.size.map(u64::from) {
            return Err(format!("it has {:?} pixels, but the image needs {needed:?}", self.size));
        }
        let mut bytes = Vec::new();
        let [width, height, _] = image.size.map(|n| n as usize);
        for size in (0..image.levels).map(|level| image.level_size(level).map(|n| n as usize)) {
            for number in 0..size.iter().product() {
                let at = [number % size[0], number / size[0] % size[1], number / size[0] / size[1]];
                let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                    let edge = |at: usize| at * image.size[axis] as usize / size[axis];
                    edge(at[axis])..edge(at[axis] + 1)
                });
                let rows = zs.flat_map(|z| ys.clone().map(move |y| (z * height + y) * width));
                let mean = self.mean(rows.flat_map(|row| xs.clone().map(move |x| row + x)));
                let texel = match layout.is_integer() {
                    true => layout.encode(self.integers(mean, layout)?, Scalar::I64),
                    false => layout.encode(mean.map(|x| (x / self.white()).to_bits()), Scalar::F64),
                };
                (0..image.samples)
                    .for_each(|_| bytes.extend(&texel.to_le_bytes()[..layout.bytes()]));
            }
        }
        Ok(bytes)
    }

    /// The file's own numbers, which must fit. An alpha that it lacks is as opaque as fits.
    fn integers(&self, pixel: [f64; 4], layout: TexelLayout) -> Result<[u64; 4], String> {
        let mut numbers = pixel.map(|x| (x / self.stretch).round() as u64);
        for (index, (number, width)) in numbers.iter_mut().zip(layout.widths).enumerate() {
            let most = u64::MAX >> (64 - width + u32::from(layout.channel == Channel::Signed));
            if *number > most && (index < 3 || self.channels.is_multiple_of(2)) {
                return Err(format!("it holds {number}, and the image's channel at most {most}"));
            }
            *number = most.min(*number);
        }
        Ok(numbers)
    }

    fn mean(&self, pixels: impl Iterator<Item = usize>) -> [f64; 4] {
        let (mut sum, mut count) = ([0.0; 4], 0.0);
        for pixel in pixels.map(|number| self.pixel(number)) {
            (sum, count) = ([0, 1, 2, 3].map(|index| sum[index] + pixel[index]), count + 1.0);
        }
        sum.map(|total| total / count)
    }
}

/// The size of the picture of an image.
fn stacked(image: &Texels) -> [u64; 2] {
    let [width, height, layers] = image.size.map(u64::from);
    [width, height * layers]
}

/// The layout of an image, if a picture can show it.
pub fn layout_to_save(image: &Texels) -> Result<TexelLayout, String> {
    let fits = |layout: &TexelLayout| match layout.channel {
        Channel::Signed => false,
        Channel::Unsigned => layout.widths[0] <= 16,
        _ => true,
    };
    let layout = TexelLayout::of(image.format).filter(fits).filter(|_| image.samples == 1);
    layout.ok_or(format!("a PNG file cannot hold these {} texels; use .npy", image.format))
}

/// Channels of more than 8 bits get 16, and all but integers are clamped to between 0 and 1.
pub fn write(image: &Texels, texels: &[u8]) -> Result<Vec<u8>, String> {
    let layout = layout_to_save(image)?;
    let color = [ColorType::Grayscale, ColorType::Rgb, ColorType::Rgb, ColorType::Rgba];
    let color = color[layout.widths.len() - 1];
    let (depth, white, skipped) = match layout.widths[0] {
        8 => (BitDepth::Eight, 255.0, 1),
        _ => (BitDepth::Sixteen, 65535.0, 0),
    };
    let ([width, height], mut pixels) = (stacked(image), Vec::new());
    for texel in texels.chunks_exact(layout.bytes()).take((width * height) as usize) {
        let texel = texel.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte));
        let channels = match layout.is_integer() {
            true => layout.decode(texel, Scalar::I16).map(|n| n as u16),
            false => (layout.decode(texel, Scalar::F64))
                .map(|bits| (f64::from_bits(bits).clamp(0.0, 1.0) * white).round() as u16),
        };
        for channel in &channels[..color.samples()] {
            pixels.extend(&channel.to_be_bytes()[skipped..]);
        }
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(color);
    encoder.set_depth(depth);
    let written = encoder
        .write_header()
        .and_then(|mut writer| writer.write_image_data(&pixels).and_then(|()| writer.finish()));
    written.map(|()| file).map_err(|error| error.to_string())
}
