use super::*;

#[test]
fn a_file_gives_back_its_parts_and_no_prefix_of_it_passes() {
    let mut arrays = [
        Array { name: "text".into(), kind: BYTES, bytes: b"fox" },
        Array { name: "idf".into(), kind: TYPES[0], bytes: &[7; 16] },
    ];
    let [lead, trailer] = frame(vec![("version".into(), "1".into())], &mut arrays).unwrap();
    let data = [&lead, arrays[0].bytes, arrays[1].bytes, &trailer].concat();

    let file = File::new(&data).unwrap();
    assert!(file.metadata().eq([("format", "rapidtfidf"), ("version", "1")]));
    assert_eq!(file.arrays().unwrap()[..2], arrays);
    for len in 0..data.len() {
        assert!(File::new(&data[..len]).is_err_and(|fault| fault.starts_with("is truncated")));
    }
}
