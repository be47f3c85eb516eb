;;; The bits of integers, of arrays and of floats.

(defun lognand (a b)
  (lognot (logand a b)))

(defun lognor (a b)
  (lognot (logior a b)))

(defun logandc1 (a b)
  (logand (lognot a) b))

(defun logorc1 (a b)
  (logior (lognot a) b))

(defun logorc2 (a b)
  (logior a (lognot b)))

(defun logeqv (&rest integers)
  (reduce (lambda (a b) (lognot (logxor a b))) integers :initial-value -1))

(defun boole (operation a b)
  (ecase operation
    (0 0) (1 -1) (2 a) (3 b) (4 (lognot a)) (5 (lognot b)) (6 (logand a b)) (7 (logior a b)) (8 (logxor a b))
    (9 (logeqv a b)) (10 (lognand a b)) (11 (lognor a b)) (12 (logandc1 a b)) (13 (logandc2 a b)) (14 (logorc1 a b))
    (15 (logorc2 a b))))

(defun byte-size (byte)
  (car byte))

(defun byte-position (byte)
  (cdr byte))

(defun ldb-test (byte integer)
  (/= 0 (ldb byte integer)))

(defun mask-field (byte integer)
  (ash (ldb byte integer) (cdr byte)))

(defun deposit-field (new byte integer)
  (dpb (ldb byte new) byte integer))

(defun sbit (array &rest subscripts)
  (apply #'aref array subscripts))

(defun (setf sbit) (bit array &rest subscripts)
  (setf (row-major-aref array (apply #'array-row-major-index array subscripts)) bit))

(defun bit-vector-p (value)
  (and (vectorp value) (not (stringp value)) (plusp (length value)) (every (lambda (it) (typep it 'bit)) value)))

(defun simple-bit-vector-p (value)
  (bit-vector-p value))

(defun %bitwise (function a b result)
  (unless (equal (array-dimensions a) (array-dimensions b))
    (error "arrays of bits differ in their dimensions: ~a and ~a" (array-dimensions a) (array-dimensions b)))
  (let ((result (case result ((t) a) ((nil) (make-array (array-dimensions a) :element-type 'bit)) (t result))))
    (dotimes (index (array-total-size a) result)
      (setf (row-major-aref result index)
            (logand 1 (funcall function (row-major-aref a index) (row-major-aref b index)))))))

(defun bit-not (array &optional result)
  (%bitwise #'lognand array array result))

(defun bit-and (a b &optional result)
  (%bitwise #'logand a b result))

(defun bit-ior (a b &optional result)
  (%bitwise #'logior a b result))

(defun bit-xor (a b &optional result)
  (%bitwise #'logxor a b result))

(defun bit-eqv (a b &optional result)
  (%bitwise #'logeqv a b result))

(defun bit-nand (a b &optional result)
  (%bitwise #'lognand a b result))

(defun bit-nor (a b &optional result)
  (%bitwise #'lognor a b result))

(defun bit-andc1 (a b &optional result)
  (%bitwise #'logandc1 a b result))

(defun bit-andc2 (a b &optional result)
  (%bitwise #'logandc2 a b result))

(defun bit-orc1 (a b &optional result)
  (%bitwise #'logorc1 a b result))

(defun bit-orc2 (a b &optional result)
  (%bitwise #'logorc2 a b result))

(defun float-radix (float)
  2)

(defun float-precision (float)
  (integer-length (integer-decode-float float)))

(defun decode-float (float)
  (multiple-value-bind (mantissa exponent sign) (integer-decode-float float)
    (let ((length (integer-length mantissa)))
      (values (float (/ mantissa (ash 1 length)) float) (+ exponent length) (float sign float)))))
