//! The layout of a model file: a JSON header, raw arrays and a checksum. See docs/file-format.md.
//!
//! What the header's metadata and the arrays mean is for the caller to say.

#[cfg(test)]
mod tests;

use std::cmp::Reverse;

use serde_json::{Map, Value, json};

pub const MAX_HEADER: usize = 100_000_000;

const START: &[u8] = br#"{"__metadata__":{"format":"rapidtfidf","#;
const END: &[u8] = b"rapidtfidf\0\0";
const TRAILER: usize = 4 + END.len();

/// How many bytes [`check_start`] needs.
pub const PREFIX_LEN: usize = 8 + START.len();

/// The types of array: their names in a header, numpy's names, and their sizes.
pub const TYPES: [Type; 5] = [
    Type { code: "F64", numpy: "<f8", size: 8 },
    Type { code: "I64", numpy: "<i8", size: 8 },
    Type { code: "F32", numpy: "<f4", size: 4 },
    Type { code: "U32", numpy: "<u4", size: 4 },
    BYTES,
];
const BYTES: Type = Type { code: "U8", numpy: "|u1", size: 1 };

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Type {
    code: &'static str,
    pub numpy: &'static str,
    pub size: usize,
}

/// A named array of a file.
#[derive(Debug, Clone, PartialEq)]
pub struct Array<'a> {
    pub name: String,
    pub kind: Type,
    /// Little-endian, and not aligned.
    pub bytes: &'a [u8],
}

/// What is wrong with a file, worded to follow its name in a message.
pub type FormatError = String;

/// Sorts the arrays into the file's order, and returns the header and the trailer that enclose
/// them.
pub fn frame(
    metadata: Vec<(String, String)>,
    arrays: &mut [Array<'_>],
) -> Result<[Vec<u8>; 2], FormatError> {
    // With the widest items first, every array is aligned and there are no gaps.
    arrays.sort_by_key(|array| (Reverse(array.kind.size), array.name.clone()));
    let mut header = json!({ "__metadata__": { "format": "rapidtfidf" } });
    for (key, text) in metadata {
        header["__metadata__"][key] = text.into();
    }
    let mut end = 0;
    let sizes = arrays.iter().map(|array| (&array.name[..], array.kind, array.bytes.len()));
    for (name, kind, size) in sizes.chain([("trailer", BYTES, TRAILER)]) {
        header[name] = entry(kind, end, end + size);
        end += size;
    }
    let mut header = header.to_string().into_bytes();
    header.resize(header.len().next_multiple_of(8), b' ');
    if header.len() > MAX_HEADER {
        return Err("the parameters take more than 100,000,000 bytes: use pickle".into());
    }
    let lead = [&(header.len() as u64).to_le_bytes()[..], &header].concat();
    let mut checksum = crc32fast::Hasher::new();
    [&lead[..]]
        .into_iter()
        .chain(arrays.iter().map(|array| array.bytes))
        .for_each(|part| checksum.update(part));
    Ok([lead, [&checksum.finalize().to_le_bytes()[..], END].concat()])
}

/// Refuses another kind of file by its first [`PREFIX_LEN`] bytes, or by all of them if it is
/// shorter.
pub fn check_start(lead: &[u8]) -> Result<(), FormatError> {
    let (size, start) = lead.split_at(lead.len().min(8));
    let is_huge = start.is_empty() && size.iter().skip(4).any(|&byte| byte != 0);
    if is_huge || !START.starts_with(&start[..start.len().min(START.len())]) {
        return Err("is not a rapidtfidf model, or its start was altered".into());
    }
    if !start.is_empty() && header_size(lead) > MAX_HEADER {
        return Err("was altered: its header claims more than 100,000,000 bytes".into());
    }
    Ok(())
}

/// A file whose checksum matches. It may still come from anywhere, so its contents are validated.
pub struct File<'a> {
    entries: Map<String, Value>,
    body: &'a [u8],
}

impl<'a> File<'a> {
    pub fn new(data: &'a [u8]) -> Result<Self, FormatError> {
        check_start(data)?;
        let rest = data.get(8..).unwrap_or_default();
        let (header, body) = rest.split_at(header_size(data).min(rest.len()));
        let entries: Option<Map<_, _>> = serde_json::from_slice(header).ok();
        let declared = || entries.as_ref()?.get("trailer")?["data_offsets"][1].as_u64();
        let is_short = data.len() < 8
            || header.len() < header_size(data)
            || declared() > Some(body.len() as u64);
        if is_short && !data.ends_with(END) {
            return Err(format!("is truncated: it ends after {} bytes", data.len()));
        }
        let (summed, trailer) = data.split_at(data.len().saturating_sub(TRAILER));
        if trailer != [&crc32fast::hash(summed).to_le_bytes()[..], END].concat() {
            return Err("was altered: it does not match its checksum".into());
        }
        Ok(Self { entries: entries.ok_or_else(|| invalid("its header is not JSON"))?, body })
    }

    /// The metadata's string members. So far, every version has only those.
    pub fn metadata(&self) -> impl Iterator<Item = (&str, &str)> {
        let members =
            self.entries.get("__metadata__").and_then(Value::as_object).into_iter().flatten();
        members.filter_map(|(key, value)| Some((&key[..], value.as_str()?)))
    }

    /// The arrays. They must fill the body exactly, so none is larger than the file.
    pub fn arrays(&self) -> Result<Vec<Array<'a>>, FormatError> {
        let (mut arrays, mut start) = (Vec::new(), 0);
        for (name, given) in self.entries.iter().filter(|(name, _)| *name != "__metadata__") {
            let array = || {
                let kind = TYPES.into_iter().find(|kind| given["dtype"] == kind.code)?;
                let end = usize::try_from(given["data_offsets"][1].as_u64()?).ok()?;
                let bytes =
                    self.body.get(start..end).filter(|bytes| bytes.len() % kind.size == 0)?;
                (*given == entry(kind, start, end)).then(|| Array {
                    name: name.clone(),
                    kind,
                    bytes,
                })
            };
            let array = array().ok_or_else(|| {
                invalid(&format!("the array {name:.40} does not lie where it should"))
            })?;
            start += array.bytes.len();
            arrays.push(array);
        }
        if start == self.body.len() {
            Ok(arrays)
        } else {
            Err(invalid("the arrays do not fill the file"))
        }
    }
}

/// The size of the header, as the first bytes of a file claim it.
pub fn header_size(data: &[u8]) -> usize {
    data.first_chunk().map_or(0, |&size| u64::from_le_bytes(size).try_into().unwrap_or(usize::MAX))
}

fn entry(kind: Type, start: usize, end: usize) -> Value {
    json!({ "dtype": kind.code, "shape": [(end - start) / kind.size], "data_offsets": [start, end] })
}

fn invalid(reason: &str) -> FormatError {
    format!("was altered, and is no valid model: {reason}")
}
