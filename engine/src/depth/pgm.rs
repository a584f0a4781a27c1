//! Netpbm's grey maps, binary (P5) and plain (P2). The `image` crate would stretch their values to the full range.

use super::DepthError;

/// Whether these bytes start as such a file does.
pub(super) fn is_pgm(bytes: &[u8]) -> bool {
    matches!(bytes, [b'P', b'2' | b'5', next, ..] if next.is_ascii_whitespace() || *next == b'#')
}

/// The width and height, and the values row by row.
pub(super) fn decode(bytes: &[u8]) -> Result<([u32; 2], Vec<u16>), DepthError> {
    let mut rest = &bytes[2..];
    let [Some(width), Some(height), Some(max_value)] = [(); 3].map(|()| number(&mut rest)) else {
        return Err(DepthError::BadPgm);
    };
    if max_value <= u8::MAX.into() {
        return Err(DepthError::NoDistances);
    }
    let count = u64::from(width) * u64::from(height);
    if count > super::MAX_PIXELS {
        return Err(DepthError::ArrayTooLarge);
    }
    let count = count as usize;
    let values = if bytes[1] == b'2' {
        (0..count).map(|_| u16::try_from(number(&mut rest)?).ok()).collect()
    } else {
        // One white space ends the header, which a file that was written as text on Windows has doubled.
        let start = if rest.starts_with(b"\r\n") && rest.len() > 2 * count + 1 { 2 } else { 1 };
        rest.get(start..start + 2 * count).map(in_likelier_order)
    };
    Ok(([width, height], values.filter(|_| count > 0).ok_or(DepthError::BadPgm)?))
}

/// Takes the next number, past white space and comments.
fn number(rest: &mut &[u8]) -> Option<u32> {
    *rest = rest.trim_ascii_start();
    while rest.starts_with(b"#") {
        *rest = rest[rest.iter().position(|byte| b"\r\n".contains(byte))?..].trim_ascii_start();
    }
    let (digits, after) = rest.split_at(rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
    *rest = after;
    str::from_utf8(digits).ok()?.parse().ok()
}

/// The format puts the high byte first, but many recorders dump their memory, which has it last. Depth is smooth, so the
/// high byte is the one that changes less often from pixel to pixel.
fn in_likelier_order(bytes: &[u8]) -> Vec<u16> {
    let (pairs, _) = bytes.as_chunks::<2>();
    let changes = |byte: usize| pairs.windows(2).filter(|next| next[0][byte] != next[1][byte]).count();
    let read = if changes(1) < changes(0) { u16::from_le_bytes } else { u16::from_be_bytes };
    pairs.iter().copied().map(read).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_gives_the_same_values_whatever_its_greatest() {
        let values = vec![2570, 2573, 2580, 0, 2590, 2600];
        let binary = |header: &str, order: fn(u16) -> [u8; 2]| {
            header.bytes().chain(values.iter().copied().flat_map(order)).collect::<Vec<u8>>()
        };
        for bytes in [
            binary("P5\n3 2\n65535\n", u16::to_be_bytes),
            binary("P5 3 2 4095 ", u16::to_le_bytes),
            binary("P5\r\n# 1 mm\r\n3 2\r\n65535\r\n", u16::to_be_bytes),
            b"P2\n# depth\n3 2\n10000\n2570 2573 2580\n0\t2590 2600".to_vec(),
        ] {
            assert!(is_pgm(&bytes));
            assert_eq!(decode(&bytes), Ok(([3, 2], values.clone())));
            assert_eq!(decode(&bytes[..bytes.len() - 5]), Err(DepthError::BadPgm));
        }
        assert_eq!(decode(b"P5 1 1 255 a"), Err(DepthError::NoDistances));
        assert_eq!(decode(b"P2 1 1 65535 70000"), Err(DepthError::BadPgm));
        assert_eq!(decode(b"P5 4000000000 4000000000 65535 "), Err(DepthError::ArrayTooLarge));
    }
}
