// In your own project: ./node_modules/shaderopt/js/dist/index.js
import { load } from '../../js/dist/index.js';

const [shaderopt, response] = await Promise.all([load(), fetch('../shaders/dunes.wgsl')]);
const { code, stats } = shaderopt.optimize(await response.text(), { minify: true });

document.querySelector('#code').textContent = code;
document.querySelector('#summary').textContent = `${stats.inputBytes} bytes became ${stats.outputBytes}.`;
