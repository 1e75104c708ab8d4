//! Reads a compressed file as a stream, so that the limits on a line and on memory hold for it too.

use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use flate2::read::MultiGzDecoder;
use ruzstd::decoding::errors::FrameDecoderError::ReadFrameHeaderError;
use ruzstd::decoding::errors::ReadFrameHeaderError::SkipFrame;
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};

/// An empty last block, and room for a checksum.
const FRAME_END: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

/// A way of packing that is read.
#[derive(Clone, Copy)]
pub enum Compression {
    Gzip,
    Zstd,
}

impl Compression {
    pub const ENDINGS: [(&str, Self); 2] = [("gz", Self::Gzip), ("zst", Self::Zstd)];

    /// The one that a file's name ends in.
    pub fn of(path: &Path) -> Option<Self> {
        let ending = path.extension()?;
        Self::ENDINGS.into_iter().find(|(own, _)| ending.eq_ignore_ascii_case(own)).map(|(_, it)| it)
    }

    pub fn unpack(self, packed: impl Read + Send + 'static) -> impl Read + Send + 'static {
        match self {
            Self::Gzip => Unpacked("gzip", Box::new(MultiGzDecoder::new(packed))),
            Self::Zstd => Unpacked(
                "zstd",
                Box::new(ZstdFrames {
                    packed: BufReader::new(packed),
                    frame: FrameDecoder::new(),
                    error: None,
                }),
            ),
        }
    }
}

/// Content whose errors say what it was packed with.
struct Unpacked(&'static str, Box<dyn Read + Send>);

impl Read for Unpacked {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self(name, content) = self;
        content.read(buffer).map_err(|error| {
            io::Error::new(error.kind(), format!("cannot be unpacked to its end as {name} ({error})"))
        })
    }
}

/// The library reads one frame, and a file that has been appended to has several.
struct ZstdFrames<R> {
    packed: BufReader<R>,
    frame: FrameDecoder,
    /// It is told once all that came before it has been read.
    error: Option<io::Error>,
}

impl<R: Read> Read for ZstdFrames<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let Self { packed, frame, error } = self;
        while frame.can_collect() == 0 {
            if let Some(error) = error.take() {
                return Err(error);
            } else if !frame.is_finished() {
                if frame.decode_blocks(&mut *packed, BlockDecodingStrategy::UptoBlocks(1)).is_err() {
                    *error = Some(io::Error::other("a block is cut off or damaged"));
                    // The library holds back the last megabytes of a frame until that has ended.
                    let _ = frame.decode_blocks(&FRAME_END[..], BlockDecodingStrategy::All);
                }
            } else if frame
                .get_checksum_from_data()
                .is_some_and(|sum| Some(sum) != frame.get_calculated_checksum())
            {
                return Err(io::Error::other("its checksum is wrong"));
            } else if packed.fill_buf()?.is_empty() {
                return Ok(0);
            } else {
                match frame.reset(&mut *packed) {
                    Err(ReadFrameHeaderError(SkipFrame { length, .. })) => {
                        io::copy(&mut packed.take(length.into()), &mut io::sink())?;
                    }
                    begun => begun.map_err(io::Error::other)?,
                }
            }
        }
        frame.read(buffer)
    }
}
