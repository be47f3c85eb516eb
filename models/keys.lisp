;;; Learning which of three keys goes with each of some pictures, from being told right or wrong: the task of Collins
;;; and Frank (2012). One call of `trial` is one row of data.
;;;
;;; The model first tries to remember an earlier trial with this picture. Such episodes decay, and the more of them a
;;; block has, the less activation the block spreads to each. Remembering a right key rules out the others, and
;;; remembering a wrong one rules out that one. Habits then choose among the keys that are left: there is a production
;;; for each picture and key, whose utility is learned from rewards.
;;; Try `mindfield likelihood keys --trial trial --data models/keys.csv --response choice --by subject`.
(clear-all)

(defparameter *right* 7 "The reward for a right key.")
(defparameter *wrong* 5 "The reward for a wrong key. Above 0, a habit forms whatever the outcome.")
(defparameter *repeat* 0.5 "What is added to the utility of the key that was pressed last.")

(defvar *block* nil "A list of the block that is under way.")
(defvar *pictures* nil "The pictures that have productions.")
(defvar *last-key* nil)

(defun repeat-bonus (production)
  (when (and *last-key* (eql (get production 'key) *last-key*))
    *repeat*))

(defun add-habits (picture)
  (push picture *pictures*)
  (dolist (key '(1 2 3))
    (let ((name (intern (format nil "PRESS-~a-FOR-~a" key picture))))
      (setf (get name 'key) key)
      (p-fct `(,name
               =goal> isa trial step choose picture ,picture - not-this ,key - nor-that ,key
               ==>
               =goal> step nil key ,key not-this nil nor-that nil)))))

(define-model keys
  ;; Only choices are modelled, so retrievals take no time. Only feedback strengthens an episode.
  (sgp :v nil :esc t :lf 0 :ignore-buffers (retrieval imaginal)
       :bll 0.6 :ol nil :rt -0.4 :ans 0.6 :mas 3 :nsji t :imaginal-activation 1
       :ul t :egs 1 :alpha 0.1 :utility-offsets repeat-bonus)

  (chunk-type trial block picture step not-this nor-that key result)
  (chunk-type context block)
  (define-chunks start recall choose right wrong)
  (declare-buffer-usage goal trial :all)

  (p think-back
     =goal> isa trial step start block =block picture =picture
   ==>
     =goal> step recall
     +retrieval> isa trial block =block picture =picture)

  (p remember-right
     =goal> isa trial step recall
     =retrieval> isa trial result right key =key
     !bind! =next (1+ (mod =key 3))
     !bind! =other (1+ (mod =next 3))
   ==>
     =goal> step choose not-this =next nor-that =other)

  (p remember-wrong
     =goal> isa trial step recall not-this nil
     =retrieval> isa trial result wrong block =block picture =picture key =key
   ==>
     =goal> not-this =key
     +retrieval> isa trial block =block picture =picture - key =key)

  (p remember-wrong-again
     =goal> isa trial step recall not-this =first
     =retrieval> isa trial result wrong key =key
   ==>
     =goal> step choose nor-that =key)

  (p remember-nothing
     =goal> isa trial step recall
     ?retrieval> buffer failure
   ==>
     =goal> step choose)

  (setf *block* nil *pictures* nil *last-key* nil)
  (dotimes (number 6) (add-habits (1+ number))))

(defvar *context* nil "The chunk that stands for the block.")

(defun start-block (block)
  "Every picture is new, so no habit applies to it."
  (setf *block* (list block)
        *last-key* nil
        *context* (first (define-chunks-fct (list (list (new-name-fct "BLOCK"))))))
  (set-buffer-chunk 'imaginal (list 'block *context*))
  (spp :u 0))

(defun trial (&key block stimulus right choice &allow-other-keys)
  "Shows a picture, and gives feedback half a second later. A trial lasts two seconds."
  (unless (and *block* (equal block (first *block*))) (start-block block))
  (unless (member stimulus *pictures* :test #'equal) (add-habits stimulus))
  (let ((start (mp-time)))
    (set-buffer-chunk 'goal (list 'block *context* 'picture stimulus 'step 'start))
    (run 0.4)
    (let* ((key (buffer-slot-value 'goal 'key))
           ;; Feedback follows the person's key, even if that is one that the model cannot press.
           (is-right (eql (or choice key) right)))
      (setf *last-key* key)
      (trigger-reward (if is-right *right* *wrong*))
      (run-until-time (+ start 0.5))
      (mod-focus-fct (list 'result (if is-right 'right 'wrong)))
      (schedule-clear-buffer 'goal 0 :priority :min)
      (run-until-time (+ start 2))
      (list :choice key))))
