use super::*;

#[test]
fn the_code_has_the_constant_and_the_layout_and_no_unread_output() -> Result {
    let code = quad_pipeline(&mut Device::new()?, 0.75, &quad_layout(64))?;
    let (vertex, fragment) = (&code[0], &code[1]);
    assert!(vertex.contains(&format!("#{:#x}", 0.75_f32.to_bits())), "{vertex}");
    assert!(vertex.contains("binding=1 offset=64") && !vertex.contains(".sin"), "{vertex}");
    for wanted in ["texture.tex_sample", "flow.jump_if_equal v", "stage.store_output"] {
        assert!(fragment.contains(wanted), "{fragment}");
    }
    Ok(())
}

#[test]
fn only_the_same_pipeline_hits_the_cache_and_it_gives_the_same_code() -> Result {
    let device = &mut Device::new()?;
    let first = quad_pipeline(device, 0.75, &quad_layout(64))?;
    assert_eq!(quad_pipeline(device, 0.75, &quad_layout(64))?, first);
    assert_eq!(device.misses, 1);
    assert_ne!(quad_pipeline(device, 3.0, &quad_layout(64))?, first);
    assert_ne!(quad_pipeline(device, 0.75, &quad_layout(96))?, first);
    assert_eq!(device.misses, 3);
    Ok(())
}

#[test]
fn a_damaged_entry_is_compiled_again() -> Result {
    let device = &mut Device::new()?;
    let first = quad_pipeline(device, 0.75, &quad_layout(64))?;
    device.cache.values_mut().take(1).for_each(|entry| entry[100] ^= 1);
    for _ in 0..2 {
        assert_eq!(quad_pipeline(device, 0.75, &quad_layout(64))?, first);
        assert_eq!(device.misses, 2);
    }
    Ok(())
}
