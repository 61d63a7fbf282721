// A three.js scene on Dawn, drawn off screen. Each frame adds four spheres, and each sphere's physical material has a
// mix of features of its own, so it needs a new pipeline. Prints "picture HASH COUNT_OF_DISTINCT_COLOURS".
import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { create, globals } from 'webgpu';

const materialCount = 48;
const newPerFrame = 4;
const columns = 8;
const size = 256;

// What three.js expects of a browser.
Object.assign(globalThis, globals, { self: globalThis, requestAnimationFrame() {}, cancelAnimationFrame() {} });
Object.defineProperty(globalThis, 'navigator', { value: { gpu: create(['backend=vulkan']), userAgent: '' } });
const canvas = Object.assign(new EventTarget(), {
    width: size,
    height: size,
    style: {},
    getContext: () => ({ configure() {}, unconfigure() {} }),
});
const THREE = await import('three/webgpu');

function stripes(period) {
    const texels = Uint8Array.from({ length: 32 * 32 * 4 }, (_, index) => 140 + ((index % period) * 115) / period);
    const texture = new THREE.DataTexture(texels, 32, 32);
    return Object.assign(texture, { magFilter: THREE.LinearFilter, minFilter: THREE.LinearFilter, needsUpdate: true });
}

const features = [
    { map: stripes(13) },
    { normalMap: stripes(29) },
    { clearcoat: 1 },
    { roughnessMap: stripes(47) },
    { sheen: 1 },
    { iridescence: 1 },
    { aoMap: stripes(61) },
    { alphaTest: 0.25 },
    { flatShading: true },
    { transparent: true, opacity: 0.7 },
];

function material(number) {
    // An odd factor gives each number another set of bits.
    const bits = (number * 397) % 2 ** features.length;
    const chosen = features.filter((_, bit) => (bits >> bit) & 1);
    const color = new THREE.Color().setHSL(number / materialCount, 0.8, 0.5);
    return new THREE.MeshPhysicalNodeMaterial(Object.assign({ color }, ...chosen));
}

const renderer = new THREE.WebGPURenderer({ canvas });
await renderer.init();
renderer.shadowMap.enabled = true;
const target = new THREE.RenderTarget(size, size);
renderer.setRenderTarget(target);

const camera = new THREE.PerspectiveCamera(60, 1, 1, 50);
camera.position.set(3.5, 2.5, 8);
const sun = new THREE.DirectionalLight('white', 2.5);
sun.position.set(4, 6, 10);
sun.castShadow = true;
const scene = new THREE.Scene().add(sun, new THREE.AmbientLight('white', 0.3));
const sphere = new THREE.SphereGeometry(0.48, 16, 12);

for (let number = 0; number < materialCount; ) {
    const mesh = Object.assign(new THREE.Mesh(sphere, material(number)), { castShadow: true, receiveShadow: true });
    mesh.position.set(number % columns, Math.floor(number / columns), 0);
    scene.add(mesh);
    if (++number % newPerFrame === 0) {
        const nextFrame = sleep(1000 / 60);
        renderer.render(scene, camera);
        await Promise.all([renderer.backend.device.queue.onSubmittedWorkDone(), nextFrame]);
    }
}

const pixels = await renderer.readRenderTargetPixelsAsync(target, 0, 0, size, size);
const colours = new Set(new Uint32Array(pixels.buffer, pixels.byteOffset, size * size));
console.log('picture', createHash('sha256').update(pixels).digest('hex').slice(0, 16), colours.size);
renderer.backend.device.destroy();
// Dawn keeps Node's event loop alive.
process.exit(0);
