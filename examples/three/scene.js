import * as THREE from 'three/webgpu';

/** An ordinary three.js scene, on a device that the caller made. */
export async function createScene(device, canvas) {
  const renderer = new THREE.WebGPURenderer({ device, canvas });
  await renderer.init();
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.ACESFilmicToneMapping;

  const knot = new THREE.Mesh(
    new THREE.TorusKnotGeometry(0.7, 0.24, 96, 16),
    new THREE.MeshPhysicalMaterial({ color: 0xe8734a, roughness: 0.35, clearcoat: 1 }),
  );
  knot.castShadow = true;
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(20, 20), new THREE.MeshStandardMaterial({ color: 0x8890a8 }));
  floor.rotateX(-Math.PI / 2).position.y = -1.4;
  floor.receiveShadow = true;
  const sun = new THREE.DirectionalLight(0xffffff, 3);
  sun.position.set(2, 4, 3);
  sun.castShadow = true;

  const scene = new THREE.Scene().add(knot, floor, sun, new THREE.HemisphereLight(0xbbccff, 0x332222));
  scene.background = new THREE.Color(0x20243a);
  scene.fog = new THREE.Fog(0x20243a, 5, 12);
  const camera = new THREE.PerspectiveCamera(45, canvas.width / canvas.height);
  camera.position.set(0, 0.6, 4.5);
  camera.lookAt(0, 0, 0);
  return { renderer, scene, camera };
}
