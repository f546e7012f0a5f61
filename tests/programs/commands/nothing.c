/* Does nothing, however it is linked. */
int main(void) {
    return 0;
}
