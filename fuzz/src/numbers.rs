//! A mutation that leaves a text's syntax whole. Changes of single bytes seldom get past the parser with an odd number.

const EXTREMES: &str = "0 1 2 3 4 -1 0.5 -0.0 1e-320 1e-40 1e-9 1e-3 9 99 255 999 65535 1e6 -1e6 9e8 -9e8 1e19 3e38 -3e38 \
                        1e39 1e308 -1e308 2147483647 -2147483648 4294967295 9223372036854775807 18446744073709551615";

/// The text with one of its numbers, if it has any, replaced by one of [`EXTREMES`].
pub fn with_one_changed(text: &[u8], seed: u32) -> Option<Vec<u8>> {
    let is_part = |byte: &u8| byte.is_ascii_digit() || b".-e".contains(byte);
    let mut pieces: Vec<&[u8]> = text.chunk_by(|a, b| is_part(a) == is_part(b)).collect();
    let mut numbers: Vec<&mut &[u8]> = pieces.iter_mut().filter(|piece| piece.iter().any(u8::is_ascii_digit)).collect();
    let (extremes, seed) = (Vec::from_iter(EXTREMES.split(' ')), seed as usize);
    let place = (seed / extremes.len()).checked_rem(numbers.len())?;
    *numbers[place] = extremes[seed % extremes.len()].as_bytes();
    Some(pieces.concat())
}
