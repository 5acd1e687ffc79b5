// Looks up the value of the largest key not above each query, by chasing pointers down a search tree.
#include <hip/hip_runtime.h>

struct Node {
  const Node* left;
  const Node* right;
  int key;
  int value;
};

__global__ void look_up(int* out, const Node* root, const int* keys, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  const int key = keys[i];
  const Node* best = nullptr;
  for (const Node* node = root; node != nullptr; node = key < node->key ? node->left : node->right) {
    if (node->key <= key) best = node;
    if (node->key == key) break;
  }
  out[i] = best != nullptr ? best->value : -1;
}
